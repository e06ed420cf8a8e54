//! Runs a user's own workbook. Bytes in, values out.
