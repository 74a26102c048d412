//! The rules of Snake, case by case.
