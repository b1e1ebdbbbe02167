from typing import Any

from django.db import migrations

from integrations.slack import links
from routing.conversations.removed_words import digests, words_in


def note_what_is_stored(apps: Any, schema_editor: Any) -> None:
    messages = apps.get_model("routing", "Message").objects
    for message in messages.filter(retracted=True, erased=False).iterator():
        if gone := words_in(message.text) - words_in(message.edited_text):
            apps.get_model("routing", "RemovedWords").objects.create(
                workspace_id=message.workspace_id,
                message=message,
                digests=sorted(digests(gone, message.thread_id)),
                newest_message_id=messages.filter(thread=message.thread_id).latest("pk").pk,
            )
    for message in messages.exclude(attachments=[]).select_related("thread"):
        original = ""  # All that follows a link came from the linked message.
        for attachment in message.attachments:
            if attachment["kind"] == "link" and (link := links.parse(attachment.get("url", ""))):
                original = links.message_id(link.channel, link.ts)
                apps.get_model("routing", "CopiedMessage").objects.get_or_create(
                    workspace_id=message.workspace_id,
                    original=original,
                    channel_id=message.thread.channel_id,
                    thread_ts=message.thread.external_id,
                )
            if original:
                attachment["originals"] = original
        message.save(update_fields=["attachments"])


class Migration(migrations.Migration):
    dependencies = [("routing", "0018_removed_words")]

    operations = [migrations.RunPython(note_what_is_stored, migrations.RunPython.noop)]
