# The English of user interfaces. Words are matched in any case, singular or plural.

# Each line is one meaning, known by its first word.
synonyms:
  - delete, remove, erase
  - new, add, create, insert, add new, add a new, create new, create a new, open a new, insertion, add another,
    open another
  - search, find, look for, looking for, searching, look up, lookup
  - refresh, reload
  - settings, preferences, prefs
  - login, log in, log on, sign in, signin, log me in, sign me in
  - logout, log out, log off, sign out, signout, log me out, sign me out
  - register, sign up, signup, create account, create an account, new account, registration
  - close, dismiss
  - quit, exit
  - ok, okay
  - edit, modify
  - previous, prev
  - back, backward
  - chromium, chrome
  - italic, italicize, italicise
  - bold, boldface, embolden
  - sort, sorting
  - track, tracking
  - clone, cloning, clone formatting, copy formatting, copy format, copy the formatting
  - cell, cell contents
  - increase, increment
  - whole, entire
  - spam, junk
  - confirm, confirmation
  - ellipse, oval
  - 2fa, two factor authentication
  - compose, write an email, write a message
  - contact, get in touch
  - print, printing
  - decrease, decrement, reduce
  - sheet, worksheet
  - spreadsheet, workbook
  - help, assistance
  - home, homepage, home page
  - password, passphrase
  - message, msg
  - amount, amt
  - description, desc
  - configuration, config
  - administrator, admin
  - statistics, stats
  - faq, frequently asked questions
  - term, terms and conditions
  - opacity, opaqueness
  - dark mode, night mode, dark theme
  - sum, autosum, auto sum
  - pivot table, pivottable
  - formula bar, input line, formula input, formula input line
  - address bar, url bar, location bar
  - brush, paintbrush, paint brush
  - rectangle, rectangular
  - replace, replacement
  - attach, attachment
  - notification, alert
  - favorite, favourite
  - auto, automatic, automatically
  - account, profile
  - extension, add on, addon, plugin
  - basket, cart, shopping cart, shopping basket, trolley
  - voucher, coupon, promo, voucher code, coupon code, promo code, promotional code, discount code
  - shipping, delivery
  - collect, pickup, pick up, collection
  - store, shop
  - quantity, qty, how many
  - maximum, max
  - minimum, min
  - city, town
  - postcode, post code, postal code, zip, zip code, zipcode
  - phone, telephone, tel, contact number
  - email, e mail, mail
  - surname, last name, family name
  - forename, first name, given name
  - username, user name
  - birthday, date of birth, birth date, dob
  - company, organization, organisation
  - vat, tax
  - url, web address
  - folder, directory
  - image, picture, photo
  - chart, graph, diagram, bar chart, pie chart
  - color, colour
  - gray, grey
  - center, centre, centered, centred, middle
  - align, aligned, alignment
  - justify, justified, justification
  - underline, underlined
  - wrap, wrapping
  - match, matching
  - font, typeface, font family, font name
  - strikethrough, strike through, strikeout, strike out, cross out, crossed out
  - highlight, highlighting, highlighter
  - spelling, spell check, spellcheck, spellchecker, spell checker, check spelling, check the spelling
  - symbol, special character
  - percent, percentage
  - currency, money
  - ascending, a to z, a z, smallest to largest, lowest to highest, low to high
  - descending, z to a, z a, largest to smallest, highest to lowest, high to low
  - unordered, bullet, bulleted, bullet point
  - ordered, numbered, numbering
  - filter, autofilter
  - regex, regexp, regular expression
  - match case, case sensitive, case sensitivity
  - fullscreen, full screen
  - maximize, maximise
  - minimize, minimise
  - info, information
  - reference, ref
  - application, app

# What a word may stand for, beside another word of the same caption.
loose:
  text: font, character
  download, save: export
  increase, more: new, increase
  decrease, fewer, less: delete, decrease
  delete, remove: clear
  position: coordinate
  pane: row, column
  fill: background
  copy: duplicate, clone
  up: parent

# A picture and the tool that it stands for, by which memory knows that two descriptions are one.
alike:
  - eye, visibility
  - favorite, heart, wishlist, wish list
  - dark mode, moon, crescent, crescent moon
  - fill, bucket, paint bucket, bucket fill
  - wand, magic wand, fuzzy select, fuzzy selection
  - lasso, free select, free selection, freehand select, freehand selection
  - eyedropper, eye dropper, dropper, pipette, color picker, colour picker
  - clone, stamp, rubber stamp, clone stamp
  - move, four way arrow, four arrows, crossed arrows
  - rectangle select, rectangular select, rectangle selection, rectangular selection, marquee, dashed rectangle,
    dashed square
  - ellipse select, elliptical select, ellipse selection, elliptical selection
  - smudge, finger
  - eraser, rubber
  - text, letter a

# What a button's picture may be called, and what such a button may be named.
glyphs:
  floppy, floppy disk, diskette, disk: save
  bin, trash, trash can, trashcan, wastebasket, dustbin, garbage, garbage can, rubbish: delete
  printer: print
  highlighter, highlighter pen, marker, marker pen: character, highlight
  two pages, two sheets: copy
  binoculars: search
  broom: clear
  tick, check mark, checkmark: ok, confirm, apply
  moon, crescent, crescent moon: dark mode
  speaker, loudspeaker: volume, mute, sound
  mic: microphone
  pushpin, thumbtack: pin
  x squared: superscript
  equals, equals sign, =: formula
  scissors: cut
  clipboard: paste, copy
  magnifier, magnifying glass, loupe, lens: search, zoom
  gear, cog, cogwheel, wrench, spanner: settings, options
  pencil, pen: edit, draw
  eraser, rubber: clear, formatting
  paintbrush, format painter: clone, formatting
  paint bucket, bucket, fill: background, fill
  funnel: filter
  house: home
  star: bookmark, favorite
  heart: favorite, like, wishlist
  bell: notification
  envelope: email, message, inbox
  paperclip, paper clip: attach
  paper plane: send
  padlock: lock
  eye: show, visibility, preview
  calendar: date
  clock: time, history
  chain, globe, link: hyperlink
  speech bubble, bubble, sticky note: comment, chat
  puzzle, puzzle piece, jigsaw: extension
  person, avatar, silhouette: account, user
  hamburger, burger, three lines, three dots, three vertical dots, three horizontal lines, ellipsis, kebab: more, menu
  question mark, ?: help
  compass: navigator
  circular arrow: refresh
  left arrow, arrow pointing left, left pointing arrow, back: previous, back
  right arrow, arrow pointing right, right pointing arrow, forward: next, forward
  up arrow, arrow pointing up, upward arrow: up, parent
  down arrow, arrow pointing down, downward arrow: down
  plus, +: new
  minus: delete, decrease
  x, cross, ×: close
  pilcrow, ¶: formatting, marks
  omega, ω: symbol
  sigma, σ: sum, autosum
  fx: function, wizard
  abc: spelling
  "%": percent
  dollar, $: currency
  b: bold
  i: italic
  u: underline
  s: strikethrough

# What a button that shows only one character may be called.
characters:
  ☰, ≡: hamburger, hamburger menu, three lines
  ⋮, ⋯: three dots, three dots menu, kebab, ellipsis
  ★, ☆, ⭐: star
  ♥, ♡, ❤: heart
  ⚙: gear, cog, settings
  ✕, ✖, ×: cross, x
  ✎, ✏: pencil, edit
  🗑: bin, trash, trash can, delete
  🔍, 🔎: magnifier, magnifying glass
  🔔: bell, notification
  📎: paperclip, attach

# Words for a kind of element, and the roles that each may mean.
kinds:
  button: button, radio
  push button, btn: button
  icon, arrow, tool, swatch: icon, image
  toggle, switch: button, checkbox
  field, input, text field, text box, textbox, type, enter: textbox, password, spinbutton, combobox
  box: textbox, password, spinbutton, combobox, checkbox
  bar: textbox, combobox
  text area, textarea, editor, editing area, text editing area, multiline, multi line: multiline
  spinner, spinbox, spin box: spinbutton
  number input, number field, number box: spinbutton, textbox
  dropdown, drop down, combo, combo box, combobox, selector, select, picker, chooser: combobox
  checkbox, check box, tick box, tickbox: checkbox
  radio, radio button: radio
  option, choice: checkbox, radio, option, menuitem
  slider, range: slider, spinbutton
  link: link
  tab: tab
  menu: menu, menuitem
  menu bar, menubar: menu
  item: menu, menuitem, option, listitem, cell
  entry: menu, menuitem, option, listitem, cell, textbox
  cell: cell
  file, folder, layer: cell, listitem
  heading, title: heading, columnheader
  header, column header, column heading: columnheader, heading
  text, label, message, caption, indicator: text, heading
  paragraph, line, sentence: text, multiline
  scrollbar, scroll bar: scrollbar
  table, grid: table

# What a click does to an element of each role, which a description may begin with.
gestures:
  switch to: tab, link, icon
  go to, navigate to, jump to, view, see, visit, show: tab, link
  expand, pull down: menu, combobox
  open: menu, cell, listitem, text
  choose, pick, select: radio, option, tab, combobox, menuitem, cell, listitem, unchecked checkbox
  enable, turn on, switch on, activate: unchecked checkbox, unchecked radio, icon
  check, tick: unchecked checkbox, unchecked radio
  disable, turn off, switch off, deactivate, uncheck, untick, deselect: checked checkbox
  toggle: checkbox
  apply: icon
  set, adjust, change, specify, fill in, fill out, write, put: textbox, password, spinbutton, combobox, slider
  sort: columnheader
  navigate: button

# What a file with each extension may be called.
file_types:
  csv, xls, xlsx, ods: spreadsheet
  png, jpg, jpeg, gif, svg, webp: image, picture, photo
  txt, md: text, document
  doc, docx, odt, pdf: document
  ppt, pptx, odp: presentation
  zip, tar, gz: archive

# They add nothing to a description.
filler: >-
  the, a, an, this, that, which, my, me, i, you, it, its, one, is, are, s, of, in, on, for, at, with, to, from, by, as,
  into, inside, within, and, where, what, there, please, click, press, tap, hit, use, make, goes, labelled, labeled,
  named, called, titled, says, saying, reads, shows, showing, containing, contains, lists, currently, control, element,
  thing, widget, right now, belonging to, belongs to, associated with, corresponding to, set to,
  displaying, that displays, lets me, lets you, used to, used for, allows me to, allows you to, that can, that will, your, our, their,
  his, her, whose, has, having, located, positioned, with the value, with the text, with the label, with value

# After a kind, they bring in its caption.
quoting: reading, marked, captioned, entitled, holding

# They add nothing to the caption of an element with one of these roles.
padding:
  setting: checkbox, radio, combobox, spinbutton, slider
  mode, feature, item, method, orientation: checkbox, radio
  string, text, query, keyword: textbox, combobox
  level: slider, spinbutton
  tag, amount: text

# Parts of a screen. One may choose between equal fits, and none rules out the only fit.
places: >-
  toolbar, tool bar, toolbox, formatting bar, formatting toolbar, sidebar, side bar, side panel, panel, pane, section,
  group, form, side, area, window, screen, page, browser, navigation, nav, nav bar, navbar, header, footer, status bar,
  pagination, list, table, row, line, column, card, record, top, bottom, left, right, upper, lower, corner, end, main,
  dialog, popup, sheet, tab, menu, product, customer, edge, ribbon, strip, dock, tool options, tab bar, tab strip,
  result, worksheet, layer, pager, site, website, address bar, url bar

# They place one thing by another.
sides: next, beside, above, below, under, underneath, beneath, before, after, between, near, left, right

# What is acted on, which a button with a picture leaves unsaid.
objects: >-
  document, file, folder, text, selection, paragraph, cell, sheet, spreadsheet, page, current, last, change, format,
  formatting, order, horizontally, list, align, indent, draw, go, open, show, new, action, selected

# What a command works on, which goes without saying in "archive the message".
works: document, file, message, email, image, drawing, presentation, item, form, selection

# How a picture looks.
looks: >-
  red, green, blue, yellow, orange, purple, black, white, gray, small, little, big, large, round, square, slanted,
  diagonal, curved, letter, symbol, sign, shaped, grid, tiny, capital

# They tell no picture from another.
sketch: shaped, shape, symbol, sign, outline, glyph, pictogram

# After "with", they are details of a picture.
details: tick, check mark, checkmark, arrow, line, dot, circle, triangle, bar, stripe, box, border, background

# A caption means the same without these, and a description with them.
light: >-
  change, directly, now, here, us, this, page, only, name, number, code, address, term, order, filter, value, show, function

# Without one of these a caption means something else.
weighty: all, not, no, without, except, other, every, out, off, less, more

# The same holds of these, in the caption of a command or a link.
verbs: >-
  new, delete, clear, close, save, send, submit, pay, buy, cancel, discard, void, reset, restore, undo, redo, edit,
  duplicate, copy, move, rename, merge, split, expand, collapse, hide, toggle, lock, unlock, block, enable, disable,
  start, stop, import, upload, share, publish, approve, reject, archive, confirm, apply, update, refresh, select, view,
  previous, next

# They pick a thing by how it stands among others, which can change while the thing itself does not.
relative: >-
  top, bottom, left, right, upper, lower, center, corner, end, next, previous, other, another, most, least, current,
  active, selected, highlighted, checked, unchecked, focused, empty, unread, near, under, over
