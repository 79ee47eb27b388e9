"""Every feature in English. `features.registry` computes them."""

from sdp_hook.features.catalogue.change import CHANGE
from sdp_hook.features.catalogue.code import CODE, PLACE
from sdp_hook.features.catalogue.function import FUNCTION
from sdp_hook.features.catalogue.history import HISTORY

CATALOGUE = CODE | PLACE | HISTORY | CHANGE | FUNCTION
