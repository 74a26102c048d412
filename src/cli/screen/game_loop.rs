//! The loop of both screens: draw, take in updates and keys, and send calls without waiting on them.

use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use ratatui::Frame;
use ratatui::crossterm::event::KeyCode;
use tokio::sync::mpsc;

use super::terminal::{Input, Screen};
use crate::cli::failure::{Failure, Result};
use crate::cli::remote::resume::{StreamItem, Watch, Watcher};

/// Updates that the screen has yet to show. Beyond this, the server's stream waits.
const BACKLOG: usize = 256;

/// A call that a key asks for.
pub trait Call {
    type Answer;

    async fn send(self) -> Result<Self::Answer>;
    /// Whether the next call may be sent before this one is answered.
    fn overlaps(&self) -> bool {
        false
    }
}

pub trait Scene {
    type Update;
    type Call: Call;

    fn draw(&mut self, frame: &mut Frame);
    fn receive(&mut self, item: StreamItem<Self::Update>);
    fn answered(&mut self, _answer: <Self::Call as Call>::Answer) {}
    /// `None` if the key asks for another game.
    fn press(&mut self, key: KeyCode) -> Option<Vec<Self::Call>>;
    /// How soon the picture changes by itself.
    fn redraw_after(&self) -> Duration {
        Duration::MAX
    }
}

pub enum Exit {
    Quit,
    Again,
}

/// The scene stays up after the game's end, until a key ends it.
pub async fn run<S: Scene>(
    screen: &mut Screen,
    scene: &mut S,
    mut watcher: Watcher<impl Watch<Update = S::Update>>,
) -> Result<Exit> {
    let (sender, mut items) = mpsc::channel(BACKLOG);
    let following = async {
        while let Some(item) = watcher.next().await? {
            sender.send(item).await.map_err(Failure::new)?;
        }
        std::future::pending().await
    };
    let (calls, queue) = mpsc::unbounded_channel();
    let (answered, mut answers) = mpsc::unbounded_channel();
    let playing = async {
        loop {
            screen.draw(|frame| scene.draw(frame))?;
            let mut batch = Vec::new();
            let input = tokio::select! {
                input = screen.input() => input?,
                1.. = items.recv_many(&mut batch, BACKLOG) => Input::Redraw,
                Some(answer) = answers.recv() => {
                    scene.answered(answer);
                    Input::Redraw
                }
                () = tokio::time::sleep(scene.redraw_after()) => Input::Redraw,
            };
            batch.into_iter().for_each(|item| scene.receive(item));
            match input {
                Input::Quit => return Ok(Exit::Quit),
                Input::Redraw => {}
                Input::Key(key) => {
                    let Some(asked) = scene.press(key) else { return Ok(Exit::Again) };
                    asked.into_iter().try_for_each(|it| calls.send(it)).map_err(Failure::new)?;
                }
            }
        }
    };
    tokio::select! {
        outcome = playing => outcome,
        outcome = following => outcome,
        outcome = send_all::<S::Call>(queue, answered) => outcome.map(|()| Exit::Quit),
    }
}

/// One queue keeps the calls in the order that their keys were pressed.
async fn send_all<C: Call>(
    mut queue: mpsc::UnboundedReceiver<C>,
    answers: mpsc::UnboundedSender<C::Answer>,
) -> Result {
    let mut under_way = FuturesUnordered::new();
    let mut may_send = true;
    loop {
        tokio::select! {
            Some(call) = queue.recv(), if may_send || under_way.is_empty() => {
                may_send = call.overlaps();
                under_way.push(call.send());
            }
            Some(answer) = under_way.next() => answers.send(answer?).map_err(Failure::new)?,
            else => return Ok(()),
        }
    }
}
