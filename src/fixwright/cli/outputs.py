"""An outcome as the declared outputs."""

from fixwright.record import Record
from fixwright.values.result import Outcome
from fixwright.values.settings import OUTPUTS


def outputs_of(outcome: Outcome, record: Record | None) -> dict[str, object]:
    files = {"record": str(record.path), "patch": str(record.patch)} if record else {}
    return (
        {name: getattr(outcome, name, "") for name in OUTPUTS} | files | {"cost_usd": round(outcome.cost_usd, 4) or 0}
    )
