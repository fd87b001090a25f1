//! Who may do what.

use crate::word_enum;

word_enum! {
    /// Each role can do all that the one before it can.
    pub enum Role {
        Viewer = "viewer",
        Editor = "editor",
        Admin = "admin",
    }
}

word_enum! {
    pub enum Scope {
        Read = "read",
        Write = "write",
    }
}

impl Scope {
    /// The role that a token of this scope acts with.
    pub fn role(self, owner: Role) -> Role {
        match self {
            Self::Read => Role::Viewer,
            Self::Write => owner,
        }
    }
}

word_enum! {
    /// The way by which an operation was called.
    pub enum Door {
        Rest = "rest",
        Mcp = "mcp",
        Web = "web",
        Cli = "cli",
        Responder = "responder",
    }
}
