const LOCALE = String.raw`(?<locale>(?<language>[a-z]{2})(?:[_-][A-Za-z]{2,4}){0,2})`;
const FOLDER = String.raw`(?:^|/)(?:locales?|_locales|i18n|l10n|langs?|languages|translations?|messages|intl|po)/`;

const LAYOUTS = [
  String.raw`${FOLDER}(?:[^/]+/)?(?:[^/]+[._-])??${LOCALE}\.(?:json|ya?ml|po|arb|properties)$`,
  String.raw`${FOLDER}${LOCALE}/(?:[^/]+/)?[^/]+\.(?:json|ya?ml|po|properties)$`,
  String.raw`(?:^|/)(?<locale>values(?:-[a-z]{2}(?:-r[A-Z]{2})?)?)/strings\.xml$`,
  String.raw`(?:^|/)${LOCALE}\.lproj/[^/]+\.strings$`,
  String.raw`(?:^|/)[Mm]essages(?<locale>(?:_[a-z]{2}(?:_[A-Z]{2})?)?)\.properties$`,
].map((layout) => new RegExp(layout, 'd'));

let languages: Intl.DisplayNames | undefined;
const isLanguage = (code: string): boolean =>
  (languages ??= new Intl.DisplayNames('en', { type: 'language', fallback: 'none' })).of(code) !== undefined;

/** A locale catalogue's path without its locale, which all its translations share. Undefined for any other file. */
export function catalogueFamily(path: string): string | undefined {
  for (const layout of LAYOUTS) {
    const match = layout.exec(path);
    const locale = match?.indices?.groups?.locale;
    if (locale && isLanguage(match.groups?.language ?? 'en'))
      return `${path.slice(0, locale[0])}*${path.slice(locale[1])}`;
  }
  return undefined;
}
