"""The learner on threads whose first three posts mislead."""

import fastwrap

POSTS = [
    ("anna42", "3 May 2024", "Oslo", "My lamp flickers when the heater is on."),
    ("anna42", "4 May 2024", "Oslo", "It stopped when I moved the plug."),
    ("anna42", "6 May 2024", "Oslo", "Now it is back again, every evening."),
    ("bo", "7 May 2024", "Lima", "Have the wiring checked soon."),
    ("Cy Young", "9 June 2024", "Cape Town", "Mine did that until I changed the bulb."),
    ("dee_7", "12 June 2024", "Rome", "A dimmer can cause it too."),
]


def learned_posts(write_post, *keys):
    page = "<h1>Flicker</h1>" + "".join(f"<div class=post>{write_post(*post)}</div>" for post in POSTS)
    posts = [dict(zip(("user", "date", "place", "text"), post, strict=True)) for post in POSTS]
    wanted = [{key: post[key] for key in keys} for post in posts]
    wrapper = fastwrap.learn([(page, {"post": wanted[:3]})]).wrapper
    assert wrapper.extract(page) == {"post": wanted}
    return wrapper


def test_one_users_name_does_not_become_the_rule():
    wrapper = learned_posts(
        lambda user, date, _, text: f"<p class=by>by {user} on {date}</p><p>{text}</p>", "user", "text"
    )
    assert "anna" not in wrapper.text


def test_the_date_is_not_the_first_of_a_class_that_also_holds_places():
    def post(user, date, place, text):
        shown_place = "" if user == "anna42" else f"<span class=date>{place}</span>"
        return f"<div><b>{user}</b>{shown_place}</div><div><p>{text}</p><span class=date>{date}</span></div>"

    learned_posts(post, "date", "text")


def test_the_visible_post_is_preferred_to_its_source_in_a_textarea():
    def post(user, _date, _place, text):
        source = text if user == "anna42" else f"[b]{text}[/b]"
        return f"<b>{user}</b><textarea class=text style='display:none'>{source}</textarea><div><div>{text}</div></div>"

    learned_posts(post, "user", "text")


def test_a_rule_that_also_finds_the_one_moderator_wins():
    def thread(moderators):
        classes = ["username-coloured" if number in moderators else "username" for number in range(12)]
        return "".join(
            f"<div class=post><div class=profile><a class={name}>user{number}</a></div>"
            f"<p>Text {number} <a>link</a></div>"
            for number, name in enumerate(classes)
        )

    examples = [{"author": f"user{number}", "text": f"Text {number} link"} for number in range(3)]
    wrapper = fastwrap.learn([(thread([4]), {"post": examples})], [thread([]), thread([])]).wrapper
    assert [post["author"] for post in wrapper.extract(thread([0, 7]))["post"]] == [
        f"user{number}" for number in range(12)
    ]
