//! Reading and writing a model's file.

use std::io::Write;
use std::path::Path;

use anyhow::Context;

use crate::Model;

pub fn open_model(path: &Path) -> anyhow::Result<Model> {
    let json = std::fs::read_to_string(path).with_context(|| format!("{} cannot be read", path.display()))?;
    Model::from_json(&json).with_context(|| format!("{} is no model", path.display()))
}

/// Checks that the folder is writable, with an unnamed file that no signal can leave behind.
pub fn check_saving(path: &Path) -> anyhow::Result<()> {
    tempfile::tempfile_in(folder_of(path)).map(drop).with_context(|| cannot_save(path))
}

/// The file appears whole or not at all.
pub fn save_model(model: &Model, path: &Path) -> anyhow::Result<()> {
    let save = || {
        let mut draft = tempfile::NamedTempFile::new_in(folder_of(path))?;
        draft.write_all(model.to_json().as_bytes())?;
        draft.as_file().sync_all()?;
        draft.persist(path).map(drop).map_err(std::io::Error::from)
    };
    save().with_context(|| cannot_save(path))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."))
}

fn cannot_save(path: &Path) -> String {
    format!("the model cannot be saved as {}", path.display())
}
