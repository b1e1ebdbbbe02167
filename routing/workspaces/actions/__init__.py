"""Defining saved actions. `routing.handlers.actions` matches and runs them."""

from routing.workspaces.actions.editing import remove_action, save_action, spelling

__all__ = ["remove_action", "save_action", "spelling"]
