//! The colours of the browser's pages, for what goes round the field in exports and in the terminal.

pub const PANEL: [u8; 3] = [0x11, 0x17, 0x30];
pub const RAISED: [u8; 3] = [0x1c, 0x24, 0x47];
pub const PICKED: [u8; 3] = [0x37, 0x44, 0x80];
pub const TEXT: [u8; 3] = [0xf1, 0xf4, 0xff];
pub const DIM: [u8; 3] = [0xa3, 0xae, 0xd6];
pub const ACCENT: [u8; 3] = [0xff, 0xc5, 0x3d];
