"""The keys of a suite that say what is compared and shown. Changing them retrains nothing.

    title: Rice planthoppers
    baseline: yolov8n
    ensembles:
      - {name: wbf, members: [yolov8n, ours], method: wbf, iou: 0.6}
      - {name: top-3, best: 3, method: nms}
    tables:
      - {kind: comparison, title: YOLO models, rows: [yolov8n, yolo11n, ours]}
      - {kind: comparison, title: By design, rows: {rtdetr-x: Transformer, yolov8n: CNN, ours: Hybrid}}
      - {kind: ablation, rows: {yolov8n: [], ghost: [GhostConv], ours: [GhostConv, CA]}}
      - {kind: losses, rows: {ghost: [CIoU, BCE], ours: [Shape-IoU, Slide]}}
      - {kind: per-class, rows: [yolov8n, ours], columns: [map50, precision, recall]}
    figures: [yolov8n, ours]
    reported:
      source: Li et al. 2025, Table 4
      models: {yolov8n: {map50: 0.876, params: 3010000}}

Every report has a comparison of all rows, and a table of each other kind that applies. Listing a table of one of those
other kinds replaces the automatic one.
"""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from bench.errors import InputError, suggest, unknown_models
from bench.schema import Settings

Share = Annotated[float, Field(ge=0, le=1)]
Method = Literal["nms", "soft-nms", "nmw", "wbf"]
Kind = Literal[
    "comparison",  # accuracy and cost, each row tested against the baseline
    "ablation",  # a tick per component, each row tested against the one before
    "losses",  # a box loss and a class loss per row, each tested against the first
    "per-class",
    "repeats",  # every seed's figures, with their mean and standard deviation
    "counting",  # R², RMSE, MAE and bias per class
    "ensembles",  # ensembles beside their members, tested against the member that is best on validation
    "cost",
    "protocol",  # each row's recipe, initial weights and hardware
    "errors",  # AP by object size, and what each of the six kinds of error costs
]
# `ar` is recall averaged over IoU 0.5 to 0.95. `r2`, `rmse`, `mae` and `bias` are of the objects counted per image.
Measure = Literal[
    "map50", "map50_95", "map75", "ar", "precision", "recall", "f1", "r2", "rmse", "mae", "bias",
    "params", "trainable_params", "gflops", "latency_ms", "latency_p95_ms", "fps",
]  # fmt: skip
COSTS = ("params", "trainable_params", "gflops", "latency_ms", "latency_p95_ms", "fps")


class Ensemble(Settings):
    """A row made by fusing the boxes of models that share a seed."""

    name: str = Field(min_length=1)
    members: list[str] = []
    best: int | None = Field(None, ge=2)  # this many of `members`, or of all models, ranked on validation
    method: Method = "wbf"
    iou: float | None = Field(None, gt=0, lt=1)  # chosen on validation, unless given
    weights: list[Annotated[float, Field(ge=0)]] = []  # one per member; equal, unless given

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(set(self.members)) < len(self.members):
            raise ValueError("Name each member once; `weights` gives one more say.")
        if self.best is None and len(self.members) < 2:
            raise ValueError("Name at least two `members`, or give `best: K` for the best K on validation.")
        if self.best and 0 < len(self.members) < self.best:
            raise ValueError(f"`best` is {self.best}, but there are only {len(self.members)} members.")
        if self.weights and (self.best or len(self.weights) != len(self.members) or not any(self.weights)):
            raise ValueError("Give one weight per member, not all 0. Weights cannot be combined with `best`.")
        return self


class TableRow(Settings):
    name: str
    marks: list[str] = []


def _parse_rows(value: Any) -> Any:
    # Kept as a list, because the order of a mapping does not survive every JSON writer.
    if isinstance(value, dict):
        return [
            {"name": name, "marks": marks if isinstance(marks, list) else [] if marks is None else [marks]}
            for name, marks in value.items()
        ]
    if isinstance(value, list):
        return [row if isinstance(row, dict | TableRow) else {"name": row} for row in value]
    return value


class TableOptions(Settings):
    """One table.

    `rows` is a list of names, or maps each name to its marks: the components it has (ablation), its box loss and class
    loss (losses), or its family (comparison). With no rows, the table has all of them or, for each class, those of
    the figures.
    """

    kind: Kind
    title: str = ""  # also names the table's files
    rows: Annotated[list[TableRow], BeforeValidator(_parse_rows)] = []
    # The row that the others are tested against. Unless named: in an ablation the row before (a row with no marks
    # starts afresh); otherwise the suite's baseline if the table has it, or else the first row.
    baseline: str | None = None
    columns: list[Measure] = []  # instead of the kind's usual ones

    @model_validator(mode="after")
    def _check(self) -> Self:
        names = [row.name for row in self.rows]
        if len(set(names)) < len(names) or len(set(self.columns)) < len(self.columns):
            raise ValueError("Name each row and each column once.")
        if self.kind == "ablation" and not any(row.marks for row in self.rows):
            raise ValueError("An ablation maps each row to its components, as in rows: {base: [], ours: [CA]}.")
        if self.kind == "losses" and not (self.rows and all(len(row.marks) == 2 for row in self.rows)):
            raise ValueError("A losses table maps each row to its box and class loss, as in rows: {base: [CIoU, BCE]}.")
        if self.baseline and names and self.baseline not in names:
            raise ValueError(f"The baseline {self.baseline!r} is not among the rows. {suggest(self.baseline, names)}")
        if self.columns and self.kind in ("protocol", "errors"):
            raise ValueError(f"The columns of the {self.kind} table are fixed.")
        if self.kind in ("per-class", "counting", "repeats") and (costs := set(self.columns) & set(COSTS)):
            raise ValueError(f"A {self.kind} table has no {' or '.join(sorted(costs))}. Use a cost table.")
        return self


class Figures(Settings):
    """What a paper printed for one model. Accuracy is a fraction of 1, and parameters are a count."""

    map50: Share | None = None
    map50_95: Share | None = None
    ar: Share | None = None
    precision: Share | None = None
    recall: Share | None = None
    f1: Share | None = None
    params: int | None = Field(None, ge=1000)
    r2: float | None = Field(None, le=1)
    rmse: float | None = Field(None, ge=0)
    mae: float | None = Field(None, ge=0)
    gflops: float | None = Field(None, gt=0)
    latency_ms: float | None = Field(None, gt=0)
    fps: float | None = Field(None, gt=0)


class Reported(Settings):
    """Figures from a paper. They get a table of their own, in columns marked as reported, and are never ranked."""

    source: str = Field(min_length=1)
    models: dict[str, Figures]  # by row name


class ReportOptions(Settings):
    title: str = ""
    baseline: str | None = None  # the first model, unless named
    ensembles: list[Ensemble] = []
    tables: list[TableOptions] = []
    # The rows that figures with a panel or a curve per model show. Unless named: the baseline and the best on
    # validation, eight in all.
    figures: list[str] = []
    reported: Reported | None = None

    def check_names(self, names: list[str]) -> None:
        """Raise `InputError` unless every name here is one of the suite's models, `names`, or an ensemble."""
        rows = list(names)
        faults = []
        for index, ensemble in enumerate(self.ensembles):
            if ensemble.name in rows:
                faults.append(f"ensembles[{index}].name: another row is called {ensemble.name!r}. Rename one.")
            if (ensemble.best or 0) > len(names):
                faults.append(f"ensembles[{index}].best: the suite has only {len(names)} models.")
            faults += unknown_models(f"ensembles[{index}].members", ensemble.members, names)
            rows.append(ensemble.name)
        faults += unknown_models("baseline", [self.baseline], rows)
        for index, table in enumerate(self.tables):
            faults += unknown_models(f"tables[{index}].rows", [row.name for row in table.rows], rows)
            faults += unknown_models(f"tables[{index}].baseline", [table.baseline], rows)
        faults += unknown_models("figures", self.figures, rows)
        faults += unknown_models("reported.models", list(self.reported.models) if self.reported else [], rows)
        if faults:
            raise InputError("\n".join(faults))
