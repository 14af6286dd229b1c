"""How long the studio takes from a click on a page to its highlights. It clicks three random links a round."""

import argparse
import random
import statistics

from testbed.browser import chromium, studio

CLICK = """async (number) => {
    const [hint, page] = [document.getElementById("hint"), document.getElementById("page").contentDocument];
    const done = new Promise((resolve) => new MutationObserver(resolve).observe(hint, {childList: true}));
    const links = [...page.querySelectorAll("a")].filter((each) => each.checkVisibility() && each.innerText.trim());
    const link = links[number % links.length];
    link.scrollIntoView({block: "center"});
    const [box] = link.getClientRects(), started = performance.now();
    link.dispatchEvent(new MouseEvent("mouseup", {bubbles: true, clientX: box.left + 4, clientY: box.top + 6}));
    await done;
    await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
    return performance.now() - started;
}"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page")
    rng, times = random.Random(0), []
    with chromium() as browser, studio(browser, parser.parse_args().page) as user:
        for _ in range(10):
            user.add("link", how_many="many")
            for _ in range(3):
                times.append(user.tab.evaluate(CLICK, rng.randrange(len(user.on_page("a")))))
                user.wait()
            while user.tab.get_by_role("button", name="Undo").is_enabled():
                user.press("Undo")
    print(f"{len(times)} clicks: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms")


if __name__ == "__main__":
    main()
