from textual.app import App

from tutor.app.tui.widgets.lists import ChoiceList


async def test_paging_a_list_that_has_no_room_does_nothing():
    class Cramped(App):
        CSS = "ChoiceList { height: 0; }"

        def compose(self):
            yield ChoiceList()

    app = Cramped()
    async with app.run_test() as pilot:
        options = app.query_one(ChoiceList)
        options.add_options(["a", "b", "c"])
        options.highlighted = 2
        options.focus()
        await pilot.press("pagedown", "pageup")
        assert options.highlighted == 2
