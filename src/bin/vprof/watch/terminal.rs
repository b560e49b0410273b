//! Taking over the terminal, reading its keys, and giving it back however the command ends.

use std::io;
use std::sync::mpsc::{Receiver, TryRecvError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{self, KeyCode, KeyModifiers};
use ratatui::crossterm::terminal::{LeaveAlternateScreen, disable_raw_mode};
use ratatui::crossterm::{cursor, execute};
use ratatui::widgets::TableState;

use super::screen;
use super::state::State;
use super::view::View;

/// How long a new view may have to wait while no key is pressed.
const KEY_WAIT: Duration = Duration::from_millis(50);

/// Who has the terminal.
#[derive(PartialEq)]
enum Screen {
    Ours,
    /// It is ours again after a stop, which has left it empty.
    #[cfg_attr(not(unix), allow(dead_code))]
    Regained,
    Restored,
}

/// Only its holder may write to the terminal.
fn screen_state() -> MutexGuard<'static, Screen> {
    static SCREEN: Mutex<Screen> = Mutex::new(Screen::Ours);
    SCREEN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Shows `views` until the user quits.
pub fn run(views: &Receiver<View>) -> io::Result<()> {
    #[cfg(unix)]
    signals::restore_on_signals()?;
    // This also has a panic restore the terminal before its message is printed.
    let outcome = ratatui::try_init().and_then(|mut terminal| show(&mut terminal, views));
    outcome.and(restore(&mut screen_state()))
}

fn restore(screen: &mut Screen) -> io::Result<()> {
    if std::mem::replace(screen, Screen::Restored) == Screen::Restored {
        return Ok(());
    }
    // The mode goes last. If a shell has taken the terminal already, changing that stops the command.
    execute!(io::stdout(), LeaveAlternateScreen, cursor::Show).and(disable_raw_mode())
}

fn show(terminal: &mut DefaultTerminal, views: &Receiver<View>) -> io::Result<()> {
    let (mut state, mut table, mut is_stale) = (State::default(), TableState::default(), true);
    loop {
        match views.try_recv() {
            Ok(view) => {
                state.receive(view);
                is_stale = true;
            }
            Err(TryRecvError::Empty) => {}
            Err(TryRecvError::Disconnected) => return Err(io::Error::other("reading has stopped")),
        }
        let mut screen = screen_state();
        match *screen {
            Screen::Ours => {}
            Screen::Regained => {
                terminal.resize(terminal.size()?.into())?;
                (*screen, is_stale) = (Screen::Ours, true);
            }
            Screen::Restored => {
                drop(screen);
                std::thread::sleep(KEY_WAIT);
                continue;
            }
        }
        if is_stale {
            terminal.draw(|frame| screen::draw(frame, &mut state, &mut table))?;
        }
        drop(screen);
        is_stale = event::poll(KEY_WAIT)?;
        if is_stale && let Some(key) = event::read()?.as_key_press_event() {
            match (key.modifiers.contains(KeyModifiers::CONTROL), key.code) {
                // Some terminals send this for Backspace.
                (true, KeyCode::Char('h')) => _ = state.press(KeyCode::Backspace),
                #[cfg(unix)]
                (true, KeyCode::Char(letter)) => signals::send_for_control_key(letter)?,
                #[cfg(not(unix))]
                (true, KeyCode::Char('c')) => return Ok(()),
                (_, code) if !state.press(code) => return Ok(()),
                _ => {}
            }
        }
    }
}

#[cfg(unix)]
mod signals {
    use ratatui::crossterm::terminal::{EnterAlternateScreen, enable_raw_mode};
    use rustix::process::{Signal, kill_current_process_group};
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};
    use signal_hook::iterator::Signals;
    use signal_hook::low_level::{emulate_default_handler, raise};

    use super::*;

    /// Has each signal that ends or stops the command restore the terminal first. That takes a
    /// thread, because reading keys from a terminal that has hung up may never return.
    pub fn restore_on_signals() -> io::Result<()> {
        let mut signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP])?;
        std::thread::spawn(move || {
            for signal in signals.forever() {
                let mut screen = screen_state();
                let _ = restore(&mut screen);
                let _ = emulate_default_handler(signal);
                let _ =
                    enable_raw_mode().and_then(|()| execute!(io::stdout(), EnterAlternateScreen));
                *screen = Screen::Regained;
            }
        });
        Ok(())
    }

    /// In raw mode, a terminal passes on as keys what it would otherwise turn into signals.
    pub fn send_for_control_key(letter: char) -> io::Result<()> {
        match letter {
            'c' => raise(SIGINT),
            // The shell goes on only if a script that started this command stops too. It then takes
            // the terminal at once, so that must be restored first.
            'z' => {
                restore(&mut screen_state())?;
                Ok(kill_current_process_group(Signal::TSTP)?)
            }
            _ => Ok(()),
        }
    }
}
