//! The loop of both screens: draw, take in updates and keys, and send calls without waiting on them.

use std::time::Duration;

use ratatui::Frame;
use ratatui::crossterm::event::KeyCode;
use tokio::sync::mpsc;

use super::failure::{Failure, Result};
use super::follow::StreamItem;
use super::screen::{Input, Screen};

/// Updates that the screen has yet to show. Beyond this, the server's stream waits.
const BACKLOG: usize = 256;

/// A call that a key asks for.
pub trait Call {
    async fn send(self) -> Result;
}

pub trait Scene {
    type Update;
    type Call: Call;

    fn draw(&mut self, frame: &mut Frame);
    fn receive(&mut self, item: StreamItem<Self::Update>);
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

/// `follow` sends the game's updates. The scene stays up after the game's end, until a key ends it.
pub async fn run<S: Scene>(
    screen: &mut Screen,
    scene: &mut S,
    follow: impl AsyncFnOnce(mpsc::Sender<StreamItem<S::Update>>) -> Result,
) -> Result<Exit> {
    let (sender, mut items) = mpsc::channel(BACKLOG);
    let following = async {
        follow(sender).await?;
        std::future::pending().await
    };
    // One queue keeps the calls in the order that their keys were pressed.
    let (calls, mut queue) = mpsc::unbounded_channel::<S::Call>();
    let sending = async {
        while let Some(call) = queue.recv().await {
            call.send().await?;
        }
        Ok(Exit::Quit)
    };
    let playing = async {
        loop {
            screen.draw(|frame| scene.draw(frame))?;
            let mut batch = Vec::new();
            let input = tokio::select! {
                input = screen.input() => input?,
                1.. = items.recv_many(&mut batch, BACKLOG) => Input::Redraw,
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
        outcome = sending => outcome,
    }
}
