"""Defining saved actions. `routing.handlers.actions` matches and runs them."""

from routing.workspaces.actions.editing import NEEDS_SUPERUSER, remove_action, save_action, spelling

__all__ = ["NEEDS_SUPERUSER", "remove_action", "save_action", "spelling"]
