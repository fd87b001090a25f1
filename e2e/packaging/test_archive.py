import os
import pty
import select
import unittest

from shipped import ARCHIVE, SOURCE, UNPACKED, WORK, output

COMPLETIONS = UNPACKED / "completions"
CASES = [("belfry resp", "respond"), ("belfry token cr", "create"), ("belfry serve --data-", "--data-dir")]


class Archive(unittest.TestCase):
    def test_it_lands_in_the_target_folder_and_does_the_main_job(self):
        self.assertEqual(ARCHIVE.parent, WORK / "built/dist")
        self.assertLessEqual({"LICENSE", "belfry.service", ".env.example"}, set(os.listdir(UNPACKED)))
        self.assertIn("stopped cleanly", output(SOURCE / "e2e/packaging/smoke", ARCHIVE, cwd=WORK))

    def test_the_release_workflow_passes_actionlint(self):
        output("actionlint", ".github/workflows/release.yml")


class Completions(unittest.TestCase):
    def type_into(self, shell, setup):
        """Presses Tab on a terminal. `belfry` is a function there, that shows what it was given."""
        child, terminal = pty.fork()
        if child == 0:
            os.execvpe(shell[0], shell, {"PATH": os.environ["PATH"], "HOME": str(WORK), "TERM": "dumb"})
        self.addCleanup(os.waitpid, child, 0)
        self.addCleanup(os.close, terminal)

        def expect(keys, text):
            os.write(terminal, keys.encode())
            shown = ""
            while text not in shown:
                self.assertTrue(select.select([terminal], [], [], 20)[0], f"no {text} in {shown!r}")
                shown += os.read(terminal, 4096).decode(errors="replace")

        expect(setup + '; belfry() { echo "<$*>"; }; belfry ready\n', "<ready>")
        for typed, word in CASES:
            expect(f"{typed}\t\n", f"{word}>")

    def test_bash(self):
        self.type_into(["bash", "--norc"], f". {COMPLETIONS}/belfry.bash")

    def test_zsh(self):
        self.type_into(["zsh", "--no-rcs"], f"fpath+={COMPLETIONS}; autoload compinit; compinit -u -D")

    def test_fish(self):
        for typed, word in CASES:
            script = f"source {COMPLETIONS}/belfry.fish; complete --do-complete '{typed}'"
            self.assertEqual(output("fish", "--no-config", "--command", script).split()[0], word)
