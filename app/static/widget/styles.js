// How the list looks.

const styles = new CSSStyleSheet();
// Every rule of the list is made important, so that no rule of the page can break it.
styles.replaceSync(`
  :where(foretype-box) { display: contents;
    --ft-bg: #fff; --ft-text: #1b1f27; --ft-muted: #596273; --ft-active: #e9eefc; --ft-line: #d5d9e2; }
  @media (prefers-color-scheme: dark) { :where(foretype-box) {
    --ft-bg: #1c2029; --ft-text: #e8ebf2; --ft-muted: #a7b0c2; --ft-active: #2c3650; --ft-line: #3a4152; } }` + `
  foretype-box :where([class^=ft-]) { all: revert; }
  .ft-popup { inset: var(--ft-inset); width: var(--ft-width); max-height: var(--ft-height); margin: 0; padding: 4px;
    box-sizing: border-box; overflow: auto; white-space: normal; text-align: start; box-shadow: 0 8px 24px #0003;
    background: var(--foretype-background, var(--ft-bg)); color: var(--foretype-color, var(--ft-text));
    border: 1px solid var(--foretype-border, var(--ft-line)); border-radius: var(--foretype-radius, 8px); }
  .ft-option { display: flex; gap: .7em; align-items: center; padding: .45em .7em; cursor: pointer; border-radius: 5px; }
  .ft-option:hover, .ft-option[aria-selected=true] { background: var(--foretype-active, var(--ft-active)); }
  .ft-option[aria-selected=true] { outline: 2px solid transparent; }
  .ft-mark { background: none; color: var(--foretype-highlight, inherit); font-weight: 700; }
  .ft-image { width: 2.2em; height: 2.2em; flex: none; object-fit: contain; }
  .ft-text { margin-inline-end: auto; overflow-wrap: anywhere; }
  .ft-note, .ft-remove, .ft-correction { color: var(--foretype-muted, var(--ft-muted)); }
  .ft-note { max-width: 50%; font-size: .8em; text-align: end; overflow-wrap: anywhere; }
  .ft-remove { margin: -.45em -.7em; padding: .45em .9em; }
  .ft-live { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
  @media (pointer: coarse) { .ft-option { padding-block: .7em; } }`.replaceAll(";", " !important;"));
