//! Right-to-left names, as a terminal that follows Unicode's bidirectional algorithm shows them.

use unicode_bidi::{BidiClass, BidiInfo, bidi_class};

use crate::support::{Outcome, Server, ada_and_grace, snakepit};
use crate::terminal::Terminal;

/// Each right-to-left letter as `#`, so that only a move of the text around a name shows.
fn masked(line: &str) -> String {
    let shown = line.chars().filter(|c| !matches!(c, '\u{2068}' | '\u{2069}' | '🎲'));
    shown
        .map(|c| if matches!(bidi_class(c), BidiClass::R | BidiClass::AL) { '#' } else { c })
        .collect()
}

#[track_caller]
fn assert_in_order(text: &str) {
    assert!(masked(text).contains('#'), "{text}");
    let bidi = BidiInfo::new(text, None);
    for paragraph in &bidi.paragraphs {
        let line = paragraph.range.clone();
        let (shown, written) = (bidi.reorder_line(paragraph, line.clone()), &text[line]);
        assert_eq!(masked(shown.trim()), masked(written.trim()));
        assert_eq!(
            written.matches('\u{2068}').count(),
            written.matches('\u{2069}').count(),
            "{written}"
        );
    }
}

#[tokio::test]
async fn a_name_moves_nothing_around_it_in_plain_lines() {
    let server = Server::start("");
    let mut request = ada_and_grace(true);
    (request.players[0].name, request.players[1].name) = ("דנה".to_owned(), "سميرة".to_owned());
    let id = server.create(request.clone()).await;
    assert_in_order(&server.command(&format!("watch {id}")).succeeds());

    request.players[0].name = "\u{2069}\u{2068}Ada".to_owned();
    let id = server.create(request).await;
    for words in ["watch", "watch --json"] {
        assert!(server.command(&format!("{words} {id}")).succeeds().contains(r"\u2069\u2068Ada"));
    }
}

#[test]
fn a_name_moves_nothing_around_it_on_the_screen_even_if_cut_short() {
    let long = "س".repeat(30);
    let mut terminal =
        Terminal::run(snakepit(&format!("play --name דנה🎲 --name {long} --seed snakepit")));
    assert_in_order(&terminal.sees("Buzz! [a]").sees("q quit").text());
}
