//! Reads the files of other monitoring tools.
