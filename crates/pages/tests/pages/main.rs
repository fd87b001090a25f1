mod formats;
mod html;
mod sample;
