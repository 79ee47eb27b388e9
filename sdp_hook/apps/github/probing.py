"""A probe runs the change's own code, so it gets none of what the Action was trusted with."""

import base64
from collections.abc import Mapping

from sdp_hook.api import probes
from sdp_hook.apps.github.inputs import Inputs
from sdp_hook.errors import SdpError
from sdp_hook.support.terminal import note

# Under these a fork's code would run with the base repository's secrets and a token that can write.
PRIVILEGED_EVENTS = ("pull_request_target", "workflow_run")
TOKENS = ("GITHUB_TOKEN", "ACTIONS_RUNTIME_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN")
# Through these, a run of broken code would write our summary and outputs, or set up later steps.
ANSWER_FILES = ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY", "GITHUB_ENV", "GITHUB_PATH", "GITHUB_STATE")


def _for_the_command(environment: Mapping[str, str], token: str) -> dict[str, str]:
    """The job may hold the token under other names too, or in the form that git sends."""
    forms = (token, base64.b64encode(f"x-access-token:{token}".encode()).decode()) if token else ()
    kept = {
        name: value
        for name, value in environment.items()
        if name not in (*TOKENS, *ANSWER_FILES) and not any(form in value for form in forms)
    }
    # action.yml puts the libraries of its own Python first, where they would hide those of the job's.
    if own_python := kept.get("SDP_SET_UP"):
        ours = f"{own_python.rpartition('/')[0]}/../lib"
        if theirs := kept.pop("LD_LIBRARY_PATH", "").removeprefix(ours).removeprefix(":"):
            kept["LD_LIBRARY_PATH"] = theirs
    return kept


def probe_request(inputs: Inputs, environment: Mapping[str, str], token: str) -> probes.Request | None:
    if inputs.probe is None:
        return None
    if (event := environment.get("GITHUB_EVENT_NAME")) in PRIVILEGED_EVENTS:
        raise SdpError(
            f"probe runs the change's code, which is not safe under {event}: "
            "use it under pull_request, merge_group or push"
        )
    environment = _for_the_command(environment, token)
    return probes.request_of(inputs.probe, inputs.probe_budget, environment=environment, say=note)
