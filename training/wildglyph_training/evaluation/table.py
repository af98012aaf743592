"""The scores as a table, and what they say about the rivals."""

from dataclasses import dataclass, field

from ..frames import Scores

STYLE, CLIPPED, INTERPOLATED, LANCZOS, REFERENCE = "style", "clipped", "interpolated", "lanczos", "reference"
FLOWING = "flowing"  # Interpolated, but with the style's flow: only prediction is missing.
LEAST_READ, MOST_FLICKER = 0.9, 0.7
_ROWS = {
    "legibility": "Read at 0.5 (at least 0.9)",
    "legibility_at_1": "Read at 1",
    "response": "Response: 1 - IoU at 1",
    "unevenness": "Unevenness (0 is even)",
    "least_step": "Least step (1 is even)",
    "distance": "Distance to the reference at 0.5",
    "distance_at_1": "Distance to the reference at 1",
    "fine_distance": "700 px: distance at fine scale",
    "fine_detail": "700 px: fine detail",
    "draft_error": "700 px: error against the draft",
    "flicker": "Flicker (at most 0.7)",
    "area_drift": "Drift of the area",
    "pace_drift": "Drift of the pace",
    "inside_motion": "Motion inside, over the edge's",
    "boiling": "Boiling",
    "direction": "Direction (90 is up)",
    "coherence": "Coherence of that direction",
    "pace": "Pace, style px/s",
    "reshaping": "Reshaping, style px/s",
    "flow_distance": "Distance to the clip: flow",
    "outline_distance": "Distance to the clip: reshaping",
    "motion_distance": "Distance to the clip: both",
}
# A rival is judged on what it is an alternative to. Less is better in all of these.
_CONTESTS = {
    CLIPPED: ("distance", "distance_at_1"),
    INTERPOLATED: ("flow_distance", "motion_distance"),
    FLOWING: ("motion_distance",),
    LANCZOS: ("fine_distance",),
}


@dataclass
class Report:
    name: str
    scores: dict[str, Scores] = field(default_factory=dict)  # Of the style, each rival and the reference.
    misread: dict[str, str] = field(default_factory=dict)  # Words of the style's at ℓ = 0.5, and what was read.
    notes: list[str] = field(default_factory=list)

    def add(self, column: str, scores: Scores) -> None:
        self.scores.setdefault(column, {}).update(scores)

    @property
    def beats(self) -> dict[str, bool]:
        ours = self.scores[STYLE]
        return {
            rival: all(ours[key] < self.scores[rival][key] for key in keys)
            for rival, keys in _CONTESTS.items()
            if keys[0] in self.scores.get(rival, {})
        }


def table(report: Report) -> str:
    ours, width = report.scores[STYLE], max(map(len, _ROWS.values()))
    columns = {name: report.scores[name] for name in (STYLE, *_CONTESTS, REFERENCE) if name in report.scores}
    lines = [f"{report.name:{width}}" + "".join(f"{name:>14}" for name in columns)]
    for key, label in _ROWS.items():
        if key in ours:
            cells = (f"{scores[key]:14.3f}" if key in scores else " " * 14 for scores in columns.values())
            lines.append(f"{label:{width}}{''.join(cells)}".rstrip())
    lines.append("")
    for rival, beaten in report.beats.items():
        figures = ", ".join(
            f"{key} {ours[key]:.3f} against {report.scores[rival][key]:.3f}" for key in _CONTESTS[rival]
        )
        lines.append(f"The style {'beats' if beaten else 'DOES NOT beat'} {rival}: {figures}.")
    if ours["legibility"] < LEAST_READ:
        lines.append("The style is NOT legible enough.")
    if ours["flicker"] > MOST_FLICKER:
        lines.append("The style flickers TOO MUCH.")
    if report.misread:
        lines.append("Misread: " + ", ".join(f"{word} as {found!r}" for word, found in report.misread.items()) + ".")
    return "\n".join([*lines, *report.notes])
