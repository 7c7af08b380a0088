"""A run's events, routes and spending in words, for the doors that show them to people."""

from mandatemarshal.runs.events import Event as Event
from mandatemarshal.runs.narrative import Line as Line
from mandatemarshal.runs.narrative import Tone as Tone
from mandatemarshal.runs.narrative import delivered as delivered
from mandatemarshal.runs.narrative import route as route
from mandatemarshal.runs.narrative import spending as spending
from mandatemarshal.runs.narrative import tell as tell
