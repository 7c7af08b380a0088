"""The documents that a caller writes for a run, by name, so that a door can publish their schemas."""

from mandatemarshal.runs.escalation import Escalation
from mandatemarshal.runs.packet import Packet

DOCUMENTS = {"packet": Packet, "escalation": Escalation}
