"""The process in which a user's problem runs. It is started by its path."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gdtui.optim.errors import InputError
from gdtui.optim.hosting.host import Host, Nonsense, serve
from gdtui.optim.problems.agreement import check_derivatives, check_repeats
from gdtui.optim.problems.callables import FunctionLoss


class StrictLoss(FunctionLoss):
    def marks_an_edge(self, error: Exception) -> bool:
        """numpy raises ValueError for a slip in a shape too, and the file's author must see that."""
        return isinstance(error, ArithmeticError | np.linalg.LinAlgError) or "math domain" in str(error)


class ProblemHost(Host):
    def load(self, path: str, source: str, seed: int) -> Mapping[str, Any]:
        """Runs the file, and returns what is known of its problem."""
        module = self.run_file(path, source, {}, seed)
        if not hasattr(module, "start") or not callable(getattr(module, "loss", None)):
            raise Nonsense(
                "a problem needs a list named start and a function loss(w); an optimizer goes with -o"
            )
        gradient, hessian = getattr(module, "gradient", None), getattr(module, "hessian", None)
        try:
            self.problem = problem = StrictLoss(module.loss, gradient, hessian, start=module.start)
            check_repeats(problem)
            check_derivatives(problem)
        except InputError as error:
            raise Nonsense(str(error)) from None
        return {
            "start": problem.start,
            "cost": problem.cost,
            "hessian_cost": problem.hessian_cost,
            "exact": bool(gradient),
        }

    def call(self, method: str, argument: Any) -> Any:
        try:
            return getattr(self.problem, method)(argument)
        except InputError as error:
            raise Nonsense(str(error)) from None


if __name__ == "__main__":
    np.seterr(all="ignore")
    serve(ProblemHost())
