//! Strict ways into a JSON reply. Indexing gives null for whatever is absent, and `None` compares
//! below every number, so a check that is written with those can pass on nothing.

use serde_json::Value;

pub trait Strict {
    fn number(&self) -> f64;
    /// A member that must be there, though it may be null.
    fn member(&self, name: &str) -> &Value;
    /// An array that must hold something.
    fn items(&self) -> &[Value];
}

impl Strict for Value {
    #[track_caller]
    fn number(&self) -> f64 {
        self.as_f64().unwrap_or_else(|| panic!("{self} is no number"))
    }

    #[track_caller]
    fn member(&self, name: &str) -> &Value {
        self.get(name).unwrap_or_else(|| panic!("{self} has no {name}"))
    }

    #[track_caller]
    fn items(&self) -> &[Value] {
        self.as_array().filter(|items| !items.is_empty()).unwrap_or_else(|| panic!("{self} holds no items"))
    }
}

/// An object with the members of both. Those of `more` win.
pub fn merged(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}

/// The items, of which there must be some, since `all` and a loop hold for none.
#[track_caller]
pub fn some<T>(items: impl IntoIterator<Item = T>) -> std::vec::IntoIter<T> {
    let items: Vec<T> = items.into_iter().collect();
    assert!(!items.is_empty(), "there is nothing to check");
    items.into_iter()
}
