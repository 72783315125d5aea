"""What each stage of a reading has to say."""

from dataclasses import dataclass, field


@dataclass
class Findings:
    """Questions and doubts go by the choice that settles them. The page asks both. Only a question stops a script."""

    remarks: list[str] = field(default_factory=list)  # Guesses that a person should see before going on.
    asides: list[str] = field(default_factory=list)  # Worth saying, but no reason to stop.
    questions: dict[str, str] = field(default_factory=dict)  # What cannot be guessed.
    doubts: dict[str, str] = field(default_factory=dict)  # What has a likely answer, which is taken.
    either_mark_fits: bool = False  # The numbers read under both decimal marks, with different values.
    has_repeats: bool = False  # Some cell has several values.
    listed_gaps: int = 0  # Lines of a long file that name a cell and give it no value.

    def add(self, other: "Findings", prefix: str) -> None:
        """Take on what was found in another part of the file, and is not said already."""
        for ours, theirs in ((self.remarks, other.remarks), (self.asides, other.asides)):
            ours += [prefix + note for note in theirs if note not in ours]
        for asked, more in ((self.questions, other.questions), (self.doubts, other.doubts)):
            for choice, question in more.items():
                asked.setdefault(choice, prefix + question)

    def ask(self, choice: str, question: str, has_likely_answer: bool = False) -> None:
        """Raise what `choice` would settle: a doubt if there is a likely answer, or else a question."""
        (self.doubts if has_likely_answer else self.questions)[choice] = question
