import re

from playwright.sync_api import expect

LOAD = """path => import(new URL(`../${path}`, document.querySelector("script[type=module]").src))"""
LINK = """state => {
    window.link = state;
    window.directFetch ??= window.fetch;
    const lag = () => new Promise(resolve => setTimeout(resolve, link.delay * Math.random()));
    window.fetch = async (...request) => {
        await lag();
        if (link.down) throw new TypeError("The link is down");
        const answer = await directFetch.apply(window, request);
        await lag();
        if (link.losesAnswers) throw new TypeError("The answer is lost");
        return answer;
    };
    if (!state.down) dispatchEvent(new Event("online"));
}"""


class SheetPage:
    """A sheet as its user handles it. Cells count from 0; -1 is the labels."""

    def __init__(self, page):
        self.page, self.keyboard = page, page.keyboard
        self.status, self.selection, self.notices = map(page.locator, ("#saving", "#selection", "#notices"))

    @property
    def url(self):
        return re.split("[?#]", self.page.url)[0]

    def cell(self, row, column):
        return self.page.locator(f'#grid tr[aria-rowindex="{row + 2}"] > [aria-colindex="{column + 2}"]')

    def click(self, row, column, **options):
        self.page.mouse.move(0, 0)
        self.cell(row, column).click(**options)

    def press(self, *keys):
        for key in keys:
            self.keyboard.press(key)

    def type(self, text):
        """A tab in the text presses Tab, and a line break Enter."""
        for sign in text:
            self.press("Tab") if sign == "\t" else self.keyboard.type(sign)

    def enter(self, row, column, text):
        self.click(row, column)
        self.keyboard.type(text)
        self.press("Enter")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def menu(self, name, item):
        self.button(name).click()
        self.button(item).click()

    def link_is(self, delay=0, down=False, loses_answers=False):
        """Makes every request from here on lag each way, fail, or arrive and lose its answer."""
        self.page.evaluate(LINK, {"delay": delay, "down": down, "losesAnswers": loses_answers})

    def paste(self, text):
        self.copy_text(text)
        self.press("ControlOrMeta+v")

    def copy_text(self, text):
        """Onto the real clipboard."""
        self.page.evaluate(
            """text => {
                const fill = event => {
                    event.stopPropagation();
                    event.preventDefault();
                    event.clipboardData.setData("text/plain", text);
                };
                document.addEventListener("copy", fill, {capture: true, once: true});
            }""",
            text,
        )
        self.press("ControlOrMeta+c")

    def copied(self):
        """Copies the selection, and returns the clipboard's text and HTML."""
        self.page.evaluate("""() => document.addEventListener("copy", ({clipboardData}) =>
            window.copied = ["text/plain", "text/html"].map(type => clipboardData.getData(type)), {once: true})""")
        self.press("ControlOrMeta+c")
        return self.page.evaluate("copied")

    def settled(self):
        """Everything is saved, and the grid shows it with current estimates."""
        expect(self.page.locator("#grid")).to_be_visible()
        self.until("""const {saved} = await load("grid/saved.js");
            const {isSaved, pendingEdits} = await load("sheet/outbox.js");
            return saved.fit && saved.fit !== "running" && isSaved() && !pendingEdits().length;""")
        return self

    def until(self, body):
        self.page.evaluate(f"""async () => {{
            const load = {LOAD};
            const deadline = Date.now() + 30000;
            while (!(await (async () => {{ {body} }})())) {{
                if (Date.now() > deadline) throw new Error("it never happened");
                await new Promise(resolve => setTimeout(resolve, 20));
            }}
        }}""")

    def entered(self):
        return self.settled().shown()

    def shown(self):
        """The drawn table without its estimates, with / between its rows."""
        return self.page.evaluate("""() => [...document.querySelector("#grid").rows]
            .filter(row => !row.cells[0].matches(".spare"))
            .map(row => [...row.cells].filter(cell => !cell.matches(".spare"))
                .map(cell => cell.matches("[data-estimate]:not(.limit)") ? "" : cell.textContent).join(","))
            .join(" / ")""")

    def estimates(self):
        cells = self.settled().page.locator("[role=gridcell][data-estimate]")
        return cells.evaluate_all("cells => cells.map(cell => Number(cell.dataset.estimate))")

    def active(self):
        cell = self.page.locator("#active")
        return tuple(cell.evaluate("cell => [cell.parentElement.ariaRowIndex - 2, cell.ariaColIndex - 2]"))

    def heatmap(self):
        expect(self.page.locator("#plot .hm image").first).to_be_attached()
        return self.page.evaluate("JSON.parse(document.querySelector('#figure').text)") | {
            "z": self.page.evaluate("plot.data[0].z")
        }

    def link(self, name):
        self.button("Share").click()
        url = self.page.locator(f"#{name}-link").input_value()
        self.press("Escape")
        return url
