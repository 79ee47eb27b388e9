"""The study of Alazba and Aljamaan (2022): tuned against default tree ensembles, and a stack of them."""

from sdp_hook.errors import SdpError
from sdp_hook.support.terminal import note
from sdp_training.data import datasets
from sdp_training.studies.stacking.figures import write_figures
from sdp_training.studies.stacking.profiles import PROFILES
from sdp_training.studies.stacking.protocol import is_selected, run_protocol
from sdp_training.studies.stacking.report import write_report
from sdp_training.studies.stacking.results import write_results
from sdp_training.support.runner import Options


def run(options: Options) -> None:
    tables = [
        datasets.load(name, options.data_dir) for name in datasets.choose("stacking-2022", options.datasets)
    ]
    profile = PROFILES[options.profile]
    selected = []
    for table in tables:
        if is_selected(table):
            selected.append(table)
        else:
            note(f"{table.name} is left out: it needs over 10 events per variable and at most 50% defective")
    if not selected:
        raise SdpError("no data set meets the paper's criteria; choose others with --datasets")
    outcomes = run_protocol(selected, profile, options.output)
    write_results(outcomes, profile, options.output)
    write_report(outcomes, profile, options.output)
    write_figures(outcomes, profile, options.output / "figures")
