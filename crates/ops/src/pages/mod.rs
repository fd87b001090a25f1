//! Status pages and their components.

mod components;
pub(crate) mod layout;
mod page;
mod sections;
mod view;

pub use self::components::{AddComponent, DeleteComponent, ListComponents, UpdateComponent};
pub use self::layout::{ComponentChoice, SectionChoice, SetSections};
pub(crate) use self::page::save;
pub use self::page::{CreatePage, DeletePage, GetPage, ListPages, PageFields, UpdatePage};
pub use self::sections::RenameSection;
pub use self::view::PageView;
use crate::Entry;

pub fn operations() -> Vec<Entry> {
    vec![
        Entry::query::<ListPages>(),
        Entry::query::<GetPage>(),
        Entry::command::<CreatePage>(),
        Entry::command::<UpdatePage>(),
        Entry::command::<DeletePage>(),
        Entry::command::<SetSections>(),
        Entry::query::<ListComponents>(),
        Entry::command::<AddComponent>(),
        Entry::command::<UpdateComponent>(),
        Entry::command::<DeleteComponent>(),
    ]
}
