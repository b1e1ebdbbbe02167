from routing.understand.learning import advice


def row(found, threshold):
    [at] = [each for each in found.rows if each.threshold == threshold]
    return at.wrong_actions, at.needless_questions


def test_a_value_is_suggested_only_once_there_are_enough(corrected, workspace, settings):
    settings.REQUESTS_PER_MINUTE = 1000
    asks = {"read": "code_task"}  # With no repo, Relay only asks which.
    for _ in range(6):
        corrected("wrongly", "question", confidence=0.72, **asks)
    for _ in range(23):
        corrected("rightly", "code_task", confidence=0.78, **asks)
    assert advice.advise(workspace).suggested is None

    corrected("rightly", "code_task", confidence=0.5, private=True, **asks)

    found = advice.advise(workspace)
    assert [row(found, each) for each in (0.5, 0.6, 0.75, 0.8)] == [(6, 0), (6, 1), (0, 1), (0, 24)]
    assert found.suggested == 0.75


def test_an_authors_pick_says_whether_the_question_was_needless(chat, workspace):
    unsure = {"intent": "code_task", "confidence": 0.45, "likeliest": ["pm_action"]}
    for pick in ("Plan a code change", "Nothing"):
        chat.say("login", understood=unsure)
        chat.tap(pick)

    found = advice.advise(workspace)

    assert (row(found, 0.4), row(found, 0.6)) == ((1, 0), (0, 1))
