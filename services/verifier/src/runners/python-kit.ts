/** What the probes for Python share: `observe`, the canary's name, and its body. */
export const PYTHON_KIT = String.raw`
import json, os, unittest

FOLDER = os.path.dirname(__file__)
with open(os.path.join(FOLDER, "settings.json")) as file:
    SETTINGS = json.load(file)
CANARY = "test_" + SETTINGS["canary"]
OBSERVATIONS = os.open(os.path.join(FOLDER, "..", "observations"), os.O_WRONLY | os.O_APPEND)


# The defaults are bound now, since tests replace these functions with mocks.
def observe(write=os.write, dumps=json.dumps, **observation):
    write(OBSERVATIONS, ("\n" + dumps(observation) + "\n").encode())


def fail_every_assert(*others):
    case = unittest.TestCase()
    for falsehood in others + (
        lambda: case.assertEqual(1, 2), lambda: case.assertEqual("a", "b"), lambda: case.assertEqual([1], [2]),
        lambda: case.assertTrue(False), lambda: case.assertFalse(True), lambda: case.assertIn(1, []),
        lambda: case.assertIs(1, None), lambda: case.assertRaises(ValueError, int),
        lambda: case.assertAlmostEqual(1, 2),
    ):
        try:
            falsehood()
            return
        except BaseException:
            pass
    case.fail(CANARY)


CanaryCase = type("Test" + CANARY, (unittest.TestCase,), {CANARY: lambda self: fail_every_assert()})
`;
