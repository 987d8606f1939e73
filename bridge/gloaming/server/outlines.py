"""Outlines: the short actor views that keep the frames of a large cast small."""

from collections.abc import Iterable, Iterator

from gloaming.engine.play import Play
from gloaming.engine.rows import Actor
from gloaming.engine.views import ActorView, build_actor_outline, build_actor_view

#: The first NPCs of a frame are sent in full, so the frames of a small cast have no outlines.
FULL_NPC_COUNT = 100


class Outliner:
    """Chooses between the full view and the outline of each actor, for the GM's subscribers that accept outlines."""

    def __init__(self) -> None:
        #: The actors that have been sent in full. A page may be showing them, so they never become outlines again.
        self.expanded_ids: set[str] = set()

    def build_views(self, play: Play, actors: Iterable[Actor]) -> Iterator[ActorView]:
        """Yield the view or the outline of each of `actors`, which are those of one frame."""
        npc_count = 0
        for actor in actors:
            npc_count += actor.npc
            if actor.npc and npc_count > FULL_NPC_COUNT and not self._needs_full_view(play, actor):
                yield build_actor_outline(play, actor)
            elif view := build_actor_view(play, actor):
                self.expanded_ids.add(actor.id)
                yield view

    def _needs_full_view(self, play: Play, actor: Actor) -> bool:
        # Clients read game objects, such as an offer or a held bonus, from actors that they do not show.
        return actor.id in self.expanded_ids or f"owner:{actor.id}" in play.state.index
