// How the list looks.

const styles = new CSSStyleSheet();
// Every rule of the list is made important, so that no rule of the page can break it. None reaches outside the list.
styles.replaceSync(`
  :where(foretype-box) { display: contents;
    --ft-bg: #fff; --ft-text: #1b1f27; --ft-muted: #596273; --ft-active: #e9eefc; --ft-line: #d5d9e2; }
  @media (prefers-color-scheme: dark) { :where(foretype-box) {
    --ft-bg: #1c2029; --ft-text: #e8ebf2; --ft-muted: #a7b0c2; --ft-active: #2c3650; --ft-line: #3a4152; } }` +
  // Bootstrap's own rules for an input group look only at its children.
  `.input-group > foretype-box > .form-control { position: relative; flex: 1 1 auto; width: 1%; min-width: 0; }
  .input-group > foretype-box:not(:first-child) > .form-control { border-start-start-radius: 0; border-end-start-radius: 0; }
  .input-group > foretype-box:not(:last-child) > .form-control { border-start-end-radius: 0; border-end-end-radius: 0; }` + `
  [data-foretype], [data-foretype] :where([class^=ft-]) { all: revert; }
  [data-foretype=status] { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
  [data-foretype=popup] { inset: var(--ft-inset); width: var(--ft-width); max-height: var(--ft-height); margin: 0; padding: 4px;
    box-sizing: border-box; overflow: auto; box-shadow: 0 8px 24px #0003; visibility: var(--ft-visibility); pointer-events: auto;
    font-size: var(--foretype-font-size, var(--ft-size)); font-weight: 400; font-style: normal; line-height: 1.35;
    white-space: normal; text-align: start; text-transform: none; text-indent: 0; letter-spacing: normal; word-break: normal;
    background: var(--foretype-background, var(--ft-bg)); color: var(--foretype-color, var(--ft-text));
    border: 1px solid var(--foretype-border, var(--ft-line)); border-radius: var(--foretype-radius, 8px); }`.replaceAll(";", " !important;") + `
  .ft-heading { padding: .7em .875em .2em; font-size: .8em; font-weight: 600; }
  .ft-option { display: flex; gap: .7em; align-items: center; padding: .45em .7em; cursor: pointer; border-radius: 5px; }
  .ft-option:hover, .ft-option[aria-selected=true] { background: var(--foretype-active, var(--ft-active)); }
  .ft-option[aria-selected=true] { outline: 2px solid transparent; }
  .ft-option[data-match=within] { padding-inline-start: 1.8em; }
  .ft-mark { background: none; color: var(--foretype-highlight, inherit); font-weight: 700; }
  .ft-image { width: 2.2em; height: 2.2em; flex: none; object-fit: contain; }
  .ft-text { margin-inline-end: auto; overflow-wrap: anywhere; }
  .ft-heading, .ft-note, .ft-remove, .ft-correction { color: var(--foretype-muted, var(--ft-muted)); }
  .ft-note { flex: none; max-width: 50%; font-size: .8em; text-align: end; overflow-wrap: anywhere; }
  .ft-price { flex: none; font-weight: 600; }
  .ft-remove { margin: -.45em -.7em; padding: .45em .9em; }
  @media (pointer: coarse) { .ft-option { padding-block: .7em; } }`.replaceAll(";", " !important;").replaceAll(".ft-", "[data-foretype] .ft-"));
