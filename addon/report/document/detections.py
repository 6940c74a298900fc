"""The detections of the first baked frame as a table, with the fields of `Detection`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.result import CONCEALED, DETECTED, REASONS, Result
from ...core.snapshot import Hearing
from .table import Column, Table


def detection_table(result: Result, decimals: int) -> Table:
    """One row for each sense and target that the result lists, with numbers rounded to `decimals`."""
    found = result.senses

    def joined(field: str, kind: type) -> NDArray[Any]:
        return np.concatenate([np.zeros(0, kind), *(getattr(each, field) for each in found)])

    owners = np.repeat(np.arange(len(found)), [len(each.targets) for each in found])
    reasons = joined("reasons", np.int8)
    causes, nothing = joined("causes", object), np.array(None)
    is_hearing = np.array([isinstance(each.sense, Hearing) for each in found], bool)[owners]
    return Table(
        {
            "observer": Column.of_words([each.observer.name for each in found]).at(owners),
            "sense": Column.of_words([each.sense.name for each in found]).at(owners),
            "kind": Column.of_words([each.sense.kind for each in found]).at(owners),
            "target": Column([target.name for target in result.snapshot.targets], joined("targets", np.int32)),
            "detected": Column((False, True), (reasons == DETECTED).astype(np.int8)),
            "reason": Column(REASONS, reasons),
            "distance": Column.of_numbers(joined("distances", float), decimals),
            "visibility": Column.of_numbers(joined("visibilities", float), decimals),
            "blocker": Column.of_words(np.where(reasons == CONCEALED, nothing, causes).tolist()),
            "path_length": Column.of_numbers(joined("path_lengths", float), decimals),
            "marginal": Column((False, True, None), np.where(is_hearing, joined("marginal", bool), np.int8(2))),
            "concealed_by": Column.of_words(np.where(reasons == CONCEALED, causes, nothing).tolist()),
        }
    )
