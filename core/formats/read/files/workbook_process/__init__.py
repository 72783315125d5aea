"""The program that reads workbooks.

A small workbook can make its reader ask for gigabytes or minutes, so this has a process to itself.
It imports nothing else of Gapsheet, and each library only when it is needed, which keeps it quick to start.
"""

EVERY_WORKSHEET = "*"  # No worksheet can have this name.
