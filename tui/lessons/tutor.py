"""What the student is being asked, if anything: a lesson's page, or a move to predict."""

from gdtui.tui.lessons.practice import Practice
from gdtui.tui.lessons.prediction import Prediction
from gdtui.tui.lessons.progress import Study
from gdtui.tui.lessons.record import Record
from gdtui.tui.state.session import Secrecy, Session

_FIRST_SCREEN = ("valley", ["gd"], ("path", "loss"), False)


class Tutor:
    def __init__(
        self,
        record: Record,
        study: Study | None = None,
        practice: Practice | None = None,
        welcomes: bool = False,
    ) -> None:
        self.record, self.study, self.practice = record, study, practice
        self.prediction: Prediction | None = None
        self.welcomes = welcomes  # it says what the first screen shows, and offers the course
        self.has_begun = welcomes and bool(record.read().entries)

    def open(self, study: Study | None) -> None:
        self.study, self.prediction, self.practice, self.welcomes = study, None, None, False

    def ask(self, prediction: Prediction | None) -> None:
        self.prediction = prediction
        if prediction is None:
            self.practice = None

    def notice(self, session: Session) -> None:
        """Sees whether a goal is met, and hides what the open question asks for."""
        if self.study:
            self.study.notice(session)
        scene = session.scene
        methods = [text.partition(":")[0] for text in scene.optimizer]
        self.welcomes &= (scene.problem, methods, scene.view, scene.full) == _FIRST_SCREEN
        session.secrecy = self._secrecy

    @property
    def is_locked(self) -> bool:
        """Whether the scene must stay as it is."""
        return self.prediction is not None or (self.study is not None and self.study.is_locked)

    @property
    def awaits_typing(self) -> bool:
        return (
            not self.prediction.is_over if self.prediction else bool(self.study and self.study.awaits_typing)
        )

    @property
    def _secrecy(self) -> Secrecy:
        question = self.study.page.question if self.study and self.study.is_asking else None
        formulas = question.formulas if question else ""
        if self.prediction or formulas == "next":
            return Secrecy.CLUES
        return Secrecy.MOVE if formulas else Secrecy.NONE
