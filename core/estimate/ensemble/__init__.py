"""The default method on the dense path: an ensemble of simple models, stacked, then refined gap by gap.

| Module                    | Step                                                                       |
|---------------------------|----------------------------------------------------------------------------|
| fit.py                    | Runs the steps below. Start here                                           |
| scales.py                 | Chooses two scales for the members to work on                              |
| members/                  | Each gives a mean and a standard deviation for every cell                  |
| stacking.py               | Weights the members by their leave-one-out errors                          |
| known_errors.py           | Sums up those errors by row and by column                                  |
| features.py               | Describes each gap in numbers that carry no unit                           |
| network.py                | Corrects each gap's estimate and sets its range                            |
| training.py, synthetic/   | Train the network on generated tables. No fit imports them                 |
"""
