"""Short ways to write the operations that a reader gives."""

from integrations import operations as op


def tickets(which):
    """A key, a list of keys, a dict of conditions, "" for the thread's ticket, or a Selection."""
    if isinstance(which, op.Selection):
        return which
    if isinstance(which, dict):
        return op.Selection(conditions=[is_(field, words) for field, words in which.items()])
    return op.Selection(keys=[which] if which and isinstance(which, str) else which or ())


def is_(field, *values, **options):
    return op.Condition(field=field, values=values, **options)


def described(words, **options):
    return op.Selection(description=words, **{"one": True} | options)


def change(which, field, value="", mode="set"):
    wanted = op.FieldChange(field=field, value=value, mode=mode)
    return op.ChangeTicket(tickets=tickets(which), change=wanted)


def create(title="", description="", **fields):
    changes = [op.FieldChange(field=field, value=value) for field, value in fields.items()]
    return op.CreateTicket(title=title, description=description, changes=changes)


def comment(which, body):
    return op.Comment(tickets=tickets(which), body=body)


def delete(which):
    return op.DeleteTicket(tickets=tickets(which))


def show(which):
    return op.GetTicket(tickets=tickets(which))


def listed(*conditions, **options):
    return op.ListTickets(tickets=op.Selection(conditions=conditions), **options)
