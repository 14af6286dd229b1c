// Makes a saved page readable: it has no scripts to close its pop-ups, and often no style sheets.

const POP_UP = /cookie|consent|gdpr|overlay|backdrop|modal|popup/i;
const MOST_OF_THE_TEXT = 0.5;

export const ALWAYS = `
  * { cursor: crosshair !important; user-select: text !important; -webkit-user-drag: none; scroll-behavior: auto !important; }
  html, body { overflow: visible !important; opacity: 1 !important; visibility: visible !important; pointer-events: auto !important; }
  body { display: block !important; position: static !important; }
  :is(a, img, button, input, select, label) { pointer-events: auto !important; }
  [data-studio-shell] { position: static !important; height: auto !important; overflow: visible !important; }`;

export const WITHOUT_POP_UPS = "[data-studio-pop-up] { display: none !important; }";

export const PLAIN = `
  body { font: 14px/1.5 system-ui, sans-serif; color: #1c2430; max-width: 920px; margin: 0 auto; padding: 12px 20px; overflow-wrap: break-word; }
  h1 { font-size: 24px; line-height: 1.2; margin: 14px 0 8px; } h2, h3, h4 { font-size: 16px; margin: 12px 0 4px; }
  p, ul, ol, dl, figure { margin: 4px 0; } a { color: #1f5fc4; text-decoration: none; margin-right: 2px; }
  svg { width: 18px; height: 18px; vertical-align: middle; } svg:has(> symbol, > defs:only-child) { display: none; }
  img { display: inline-block; width: auto; height: auto; min-width: 56px; min-height: 56px; max-width: 130px; max-height: 90px; margin: 2px;
        vertical-align: middle; overflow: hidden; object-fit: contain; font-size: 10px; line-height: 1.2; color: #667180; background: #eef1f5; border-radius: 4px; }
  img[width="1"], img[width="0"], img[height="1"] { display: none; }
  li:has(> a:only-child, img), div:has(> img:only-child, > picture:only-child, > a:only-child > img) { display: inline-block; margin-right: 8px; }
  :is(nav, [role=navigation], footer, [class*=menu]:is(ul)):not(nav *, footer *, [class*=menu] ul, :has(h1)) {
    max-height: 64px; overflow-y: auto; font-size: 12px; padding: 2px 8px; margin: 4px 0; background: #f7f8fa; border-radius: 6px; }
  button, input, select, textarea { font: inherit; max-width: 260px; margin: 2px; } td, th { padding: 2px 8px; }`;

/** Marks what lies over the page or asks for consent, unless it holds the page itself. Returns whether there is any. */
export function markPopUps(elements, isBoilerplate, window) {
  const total = window.document.body?.textContent.length ?? 0;
  let hasAny = false;
  for (const each of elements) {
    if (each.matches("html, body") || each.closest("[data-studio-pop-up]")) continue;
    const { position } = window.getComputedStyle(each);
    const isNamed = POP_UP.test(`${each.id} ${each.getAttribute("class")}`);
    const isDialog = each.matches("[role=dialog], [role=alertdialog], [aria-modal=true]") || (isNamed && isBoilerplate(each) && /cookie/i.test(each.textContent));
    if (position !== "fixed" && !isDialog) continue;
    if (each.querySelector("main") || (each.querySelector("h1") && !isNamed && !isDialog) || each.textContent.length > MOST_OF_THE_TEXT * total + 2000) {
      each.setAttribute("data-studio-shell", "");
    } else {
      each.setAttribute("data-studio-pop-up", "");
      hasAny = true;
    }
  }
  return hasAny;
}
