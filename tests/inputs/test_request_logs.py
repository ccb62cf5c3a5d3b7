"""Logs whose rows repeat earlier turns, in one file or cut into several."""

import random
from itertools import pairwise

import pytest

from failcost.orchestration.dry_run import dry_run
from failcost.sampling.transcripts import transcripts
from failcost.workspace.folder import Workspace
from tests.inputs.intake import jsonl, offers

QUESTIONS = ["where is my parcel", "where is my parcel now", "change the address", "opening hours please"]
ASKED = QUESTIONS[0]


def user(text):
    return {"role": "user", "content": text}


def bot(text):
    return {"role": "assistant", "content": text}


def request(minute, *messages, chat="c1"):
    return {"chat_id": chat, "timestamp": 1780308000 + 60 * minute, "messages": list(messages)}


def user_turns(intake):
    return next(f.user_turns for f in dry_run(Workspace.open(intake.root)).findings if f.schema.name == "messages")


def flags(intake):
    return sorted({row for row in intake.load().rows("messages", "conversation_id, sent_at, surface") if row[2]})


def said(intake, *ids):
    return transcripts(intake.load().last["connection"], Workspace.open(intake.root), ids)


def made_log(generator, window, has_response):
    """The requests in order of time, and each conversation as it really went."""
    rows, chats = [], {}
    for chat in ("c1", "c2", "c3", "c4"):
        turns, start = [], generator.randrange(4)
        for n in range(generator.randint(3, 6)):
            turns.append(user(generator.choice(QUESTIONS)))
            row = request(start + n, {"role": "system", "content": "Be kind"}, *turns[-window:], chat=chat)
            turns.append(bot(f"answer {n}"))
            rows.append(row | ({"response": {"choices": [{"message": turns[-1]}]}} if has_response else {}))
        chats[chat] = turns if has_response else turns[:-1]
    return sorted(rows, key=lambda row: row["timestamp"]), chats


@pytest.mark.parametrize("seed", range(12))
def test_a_log_gives_the_same_however_it_is_cut(new_intake, seed):
    generator = random.Random(seed)
    rows, chats = made_log(generator, window=(3, 4, 99)[seed % 3], has_response=seed % 2)
    edges = [0, *sorted(generator.sample(range(1, len(rows)), generator.choice([1, 2]))), len(rows)]
    parts = [rows[max(a - generator.choice([0, 0, 5]), 0) : b] for a, b in pairwise(edges)]
    names = generator.sample("abc", len(parts))
    whole, cut = new_intake(), new_intake()
    for intake in (whole, cut):
        intake.configure("[inputs.messages]\nrepeats_turns = true")
    whole.write("messages.jsonl", jsonl(*rows))
    for name, part in sorted(zip(names, parts, strict=True)):
        cut.write(f"messages/{name}.jsonl", jsonl(*part))
        if generator.random() < 0.6:
            cut.load()

    truth = {
        chat: "\n".join(["system: Be kind", *(f"{turn['role']}: {turn['content']}" for turn in turns)])
        for chat, turns in chats.items()
    }
    assert said(cut, *chats) == said(whole, *chats) == truth
    assert flags(cut) == flags(whole) != []
    stored = [set(each.rows("messages", "conversation_id, sent_at, surface")) for each in (cut, whole)]
    assert stored[0] == stored[1]
    assert user_turns(cut) == len(rows)


@pytest.mark.parametrize("files", ["aa", "ab"])
@pytest.mark.parametrize(("words", "turns"), [("repeat", 1), ("again", 2)])
def test_an_overlap_that_could_be_a_retry_is_asked_about(intake, files, words, turns):
    rows = [request(0, user(ASKED)), request(1, user(ASKED), bot("It has shipped"))]
    for name in set(files):
        intake.write(f"messages/{name}.jsonl", jsonl(*(r for r, own in zip(rows, files, strict=True) if own == name)))
    error = intake.refusal()
    assert offers(error) == [
        [
            "Rows repeat earlier turns: those conversations have 1 turn by users",
            "The user said it again: those conversations have 2 turns by users",
        ]
    ]
    intake.answer(error, words)
    assert (user_turns(intake), len(flags(intake))) == (turns, turns - 1)
    assert said(intake, "c1") == {"c1": f"user: {ASKED}\n" * turns + "assistant: It has shipped"}


def test_one_conversation_proves_it_for_the_others(intake):
    turns = [user(ASKED), bot("It has shipped"), user("change the address"), bot("Done"), user("thanks a lot")]
    proof = [request(n, *turns[:n], chat="c2") for n in (3, 5)]
    intake.write("messages/a.jsonl", jsonl(request(0, *turns[:1]), *proof))
    intake.write("messages/b.jsonl", jsonl(request(9, *turns[:3])))
    assert (flags(intake), user_turns(intake)) == ([], 5)


def test_turns_with_their_own_times_need_no_question(intake):
    asked = user(ASKED) | {"timestamp": 1780308000}
    intake.write("messages.jsonl", jsonl(request(0, asked), request(1, asked, bot("Soon") | {"timestamp": 1780308005})))
    assert (flags(intake), user_turns(intake)) == ([], 1)


def test_a_request_that_is_sent_again_is_one_retry(intake):
    turns = [user("hello there"), bot("Hello"), user(ASKED)]
    intake.configure("[inputs.messages]\nrepeats_turns = true")
    intake.write("messages/a.jsonl", jsonl(request(0, *turns)))
    intake.write("messages/b.jsonl", jsonl(request(1, *turns)))
    assert said(intake, "c1") == {"c1": f"user: hello there\nassistant: Hello\nuser: {ASKED}\nuser: {ASKED}"}
    assert [surface for *_, surface in flags(intake)] == ["retry"]


def test_a_conversation_that_is_saved_again_has_no_retry(intake):
    turns = [user("hello there"), bot("Hello"), user(ASKED), bot("It has shipped")]
    for name, minute in (("a", 0), ("b", 90)):
        intake.write(f"messages/{name}.jsonl", jsonl(request(minute, *turns)))
    rows = [turn | {"chat_id": "c1", "timestamp": 1780308100 + 10 * n} for n, turn in enumerate(turns)]
    intake.write("messages/c.jsonl", jsonl(*rows))
    assert flags(intake) == []


@pytest.mark.parametrize("files", ["aaa", "abb", "abc"])
@pytest.mark.parametrize("shape", ["response", "tools", "window"])
def test_context_around_the_last_question_is_no_new_turn(intake, files, shape):
    context, history, rows = "Use these retrieved notes from our help centre to answer:", [], []
    for n, asked in enumerate([ASKED, "change the address", "opening hours please"]):
        row = request(n, *(history[-4:] if shape == "window" else history), user(f"{context} {asked}"))
        rows.append(row | ({} if shape == "window" else {"response": bot(f"answer {n}")}))
        history += [user(asked), *[{"role": "tool", "content": f"found {n}"}] * (shape == "tools"), bot(f"answer {n}")]
    for name in set(files):
        intake.write(f"messages/{name}.jsonl", jsonl(*(r for r, own in zip(rows, files, strict=True) if own == name)))
    assert (flags(intake), user_turns(intake)) == ([], 3)
    transcript = said(intake, "c1")["c1"]
    assert (transcript.count(context), transcript.count("answer 0"), transcript.count("answer 1")) == (3, 1, 1)


TALK = [user(ASKED), bot("on its way"), user(QUESTIONS[2]), bot("done"), user(QUESTIONS[3]), bot("nine to five")]


def whole_talk(intake):
    return sorted(row[1:] for row in intake.texts()) == sorted((turn["role"], turn["content"]) for turn in TALK)


def answered(n):
    return request(n, *TALK[: n + 1]) | {"response": TALK[n + 1]["content"]}


def test_a_plain_response_is_the_answer(intake):
    intake.write("messages.jsonl", jsonl(*(answered(n) | {"prompt": TALK[n]["content"]} for n in (0, 2, 4))))
    assert whole_talk(intake)


def test_a_list_may_be_renamed(intake):
    rows = [answered(n) for n in (0, 2, 4)]
    rows[2]["input"] = rows[2].pop("messages")
    error = intake.refusal("messages.jsonl", jsonl(*rows))
    assert "messages: 4 messages, with 1 row left out" in offers(error)[0]
    assert whole_talk(intake.answer(error, "whichever"))


@pytest.mark.parametrize("key", ["prompt", "typed"])
def test_a_question_may_lie_beside_the_history(intake, key):
    rows = [answered(n) | {"messages": TALK[:n], key: TALK[n]["content"]} for n in (0, 2, 4)]
    assert whole_talk(intake.answer(intake.refusal("messages.jsonl", jsonl(*rows)), key))


def test_a_prompt_may_be_something_else(intake):
    error = intake.refusal("messages.jsonl", jsonl(*(answered(n) | {"prompt": "Be kind"} for n in (0, 2, 4))))
    assert whole_talk(intake.answer(error, "None is"))


@pytest.mark.parametrize(("response", "turns"), [({"error": {"message": "busy"}}, 3), (None, 3), ("sorry", 4)])
def test_a_request_that_got_no_answer_is_sent_again_with_no_retry(intake, response, turns):
    first = answered(2) | {"timestamp": request(1)["timestamp"], "response": response}
    intake.write("messages.jsonl", jsonl(answered(0), first, answered(2), answered(4)))
    assert user_turns(intake) == turns
    assert bool(flags(intake)) == (turns == 4)
