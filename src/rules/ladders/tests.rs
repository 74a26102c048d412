//! The rules of the board game, case by case.
