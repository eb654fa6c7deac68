"""Building a job's model, fresh or trained."""

from bench import plugins
from bench.adapters import get_adapter
from bench.adapters.base import Detector, InitialWeights
from bench.errors import InputError
from bench.runs.job import Job
from bench.runs.records import Start
from bench.suite.candidates import Definition
from bench.training.session import seed_everything
from bench.training.weights import load_weights


def build_detector(definition: Definition, classes: int) -> Detector:
    adapter = get_adapter(definition.adapter)
    if definition.plugins:
        adapter.before_plugins()
        plugins.load(plugin.path for plugin in definition.plugins)
    return adapter.build(definition.config, classes)


def initial_detector(job: Job, weights: InitialWeights | None) -> tuple[Detector, Start]:
    seed_everything(job.task.seed)
    detector = build_detector(job.candidate.definition, len(job.task.classes))
    origin = job.candidate.origin
    if weights is None:
        return detector, Start(kind="scratch")
    filled = detector.load_initial(weights)
    sizes = {name: parameter.numel() for name, parameter in detector.module.named_parameters()}
    if not filled & sizes.keys():
        raise InputError(f"No tensor of {origin.label} fits this model. Choose other weights, or `init: scratch`.")
    return detector, Start(
        kind=origin.kind,
        source=origin.label,
        params_transferred=sum(sizes.get(name, 0) for name in filled) / sum(sizes.values()),
    )


def trained_detector(job: Job) -> Detector:
    detector = build_detector(job.candidate.definition, len(job.task.classes))
    load_weights(detector.module, job.folder.weights)
    return detector
