//! `snakepit demo`.

use std::process::Stdio;

use crate::support::{Outcome, snakepit};

#[test]
fn two_games_play_at_once_to_a_winner_and_write_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let output = snakepit("demo").current_dir(&folder).env("TMPDIR", folder.path()).succeeds();
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    for (label, names, ranked) in
        [("Game 1: ", "Ada Grace", 0), ("Game 2: ", "Alan Barbara Edsger", 3)]
    {
        let lines: Vec<_> = output.lines().filter_map(|line| line.strip_prefix(label)).collect();
        let (ranking, lines): (Vec<&str>, Vec<&str>) =
            lines.iter().partition(|it| it.starts_with(' '));
        let [.., last_move, ending] = lines[..] else { panic!("{output}") };
        let winner = ending.strip_suffix(" wins").unwrap();
        assert!(names.split(' ').any(|name| name == winner), "{ending}");
        assert!(last_move.starts_with(winner) && last_move.ends_with("to 100"), "{last_move}");
        assert_eq!(ranking.len(), ranked, "{output}");
        assert!(ranking.first().is_none_or(|&first| first == format!("  1st  {winner}, finished")));
    }
    assert!(output.find("Game 2").unwrap() < output.rfind("Game 1").unwrap());
}

#[test]
fn a_closed_pipe_is_a_quiet_exit() {
    for words in ["demo", "analyze"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = snakepit(words).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
}
