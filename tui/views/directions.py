"""The path in the plane of its own two main directions."""

import numpy as np

from gdtui.optim.runs.survey import thinning
from gdtui.optim.studies.local import main_directions
from gdtui.tui.state.session import Session
from gdtui.tui.views.path import PathView
from gdtui.tui.views.planes import Plane, Window
from gdtui.tui.views.view import NotHere


class DirectionsView(PathView):
    name, title, about, order = (
        "directions",
        "Main directions",
        "the path in the plane where it spreads most",
        10,
    )

    def plane(self, session: Session) -> Plane:
        plane, _ = self._chosen(session)
        return plane

    def window(self, plane: Plane, session: Session) -> Window:
        _, window = self._chosen(session)
        return window

    def _chosen(self, session: Session) -> tuple[Plane, Window]:
        if session.problem.dimension <= 2:
            raise NotHere("With one or two weights, the path view already shows every direction.")
        run = session.run
        # The plane is chosen again only when the path has doubled, so that it holds still.
        known = min(run.last, 1 << max(0, (session.place(run) + 1).bit_length() - 1))

        def choose(_: object) -> tuple[Plane, Window]:
            path = run.history.w[thinning(0, known)]
            path = path[np.abs(path).max(axis=1) < 1e100]
            axes, share = main_directions(path)
            notes = (
                f"hold {share:.0%} of the path to step {known}",
                f"{share:.0%} of the path",
                f"{share:.0%}",
            )
            plane = Plane.through(path[-1], axes, "Slice: main directions", notes)
            points = plane.project(np.vstack([path, 1.6 * path[-1] - 0.6 * path[0]]))
            return plane, Window.around(points, 1.5, float(np.ptp(points, axis=0).max()) / 4 or 1.0)

        return session.ask("directions", run, known, choose, 10 * run.problem.dimension)
