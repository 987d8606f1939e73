"""Starting and stopping an actor's timers. The actor stores the game time at which each is due."""

from gloaming.engine.play import Play
from gloaming.engine.rows import Actor

#: Followed by a condition's name, it names the timer that ends that condition.
EXPIRY = "ends:"
#: The same for a secret condition. Players never see such a timer.
SECRET_EXPIRY = "secret-ends:"


def start_timer[A: Actor](play: Play[A], actor: A, name: str, delay: int) -> A:
    """Start or restart the timer `name` to fire in `delay` seconds, and return the updated `actor`."""
    return play.update(actor, timers={**play.get_actor(actor.id).timers, name: play.now + delay})


def stop_timers[A: Actor](play: Play[A], actor: A, *names: str) -> A:
    """Stop the timers in `names` that are running, and return the updated `actor`."""
    actor = play.get_actor(actor.id)
    if not actor.timers or actor.timers.keys().isdisjoint(names):
        return actor
    return play.update(actor, timers={name: due for name, due in actor.timers.items() if name not in names})
