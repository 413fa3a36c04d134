# The English of user interfaces. Words are matched in any case, singular or plural.

# Each line is one meaning, known by its first word.
synonyms:
  - delete, remove, erase
  - new, add, create, insert, add new, add a new, create new, create a new, open a new
  - search, find, look for, look up, lookup
  - refresh, reload
  - settings, preferences, prefs
  - login, log in, log on, sign in, signin
  - logout, log out, log off, sign out, signout
  - register, sign up, signup, create account, create an account, new account
  - close, dismiss
  - quit, exit
  - ok, okay
  - edit, modify
  - previous, prev
  - back, backward
  - brush, paintbrush, paint brush
  - rectangle, rectangular
  - replace, replacement
  - attach, attachment
  - notification
  - favorite, favourite
  - auto, automatic, automatically
  - account, profile
  - extension, add on, addon, plugin
  - basket, cart, shopping cart, shopping basket, trolley
  - voucher, coupon, promo, discount code
  - shipping, delivery
  - collect, pickup, pick up, collection
  - store, shop
  - quantity, qty
  - maximum, max
  - minimum, min
  - city, town
  - postcode, post code, postal code, zip, zip code, zipcode
  - phone, telephone, tel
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
  - strikethrough, strike through, strikeout, strike out
  - highlight, highlighting, highlighter
  - spelling, spell check, spellcheck, spellchecker, spell checker, check spelling
  - symbol, special character
  - percent, percentage
  - currency, money
  - ascending, a to z, a z
  - descending, z to a, z a
  - unordered, bullet, bulleted
  - ordered, numbered, numbering
  - filter, autofilter
  - regex, regexp, regular expression
  - match case, case sensitive
  - fullscreen, full screen
  - maximize, maximise
  - minimize, minimise
  - info, information
  - reference, ref
  - application, app

# What a button's picture may be called, and what such a button may be named.
glyphs:
  floppy, floppy disk, diskette, disk: save
  bin, trash, trash can, trashcan, wastebasket, dustbin, garbage, garbage can, rubbish: delete
  printer: print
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
  speech bubble, bubble: comment, chat
  puzzle, puzzle piece, jigsaw: extension
  person, avatar: account, user
  hamburger, burger, three lines, three dots, ellipsis, kebab: more, menu
  question mark, ?: help
  compass: navigator
  circular arrow: refresh
  left arrow, back: previous, back
  right arrow, forward: next, forward
  up arrow: up, parent
  down arrow: down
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

# Words for a kind of element, and the roles that each may mean.
kinds:
  button: button, radio
  icon, arrow, tool: icon, image
  toggle, switch: button, checkbox
  field, input, text field, text box, textbox, type, enter: textbox, password, spinbutton, combobox
  box: textbox, password, spinbutton, combobox, checkbox
  bar: textbox, combobox
  text area, textarea, editor, editing area: multiline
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
  item, entry: menu, menuitem, option, listitem, cell
  cell: cell
  file, folder, layer: cell, listitem
  heading, title: heading, columnheader
  header, column header, column heading: columnheader, heading
  text, label, message: text, heading
  paragraph, line: text, multiline
  scrollbar, scroll bar: scrollbar
  table, grid: table

# They add nothing to a description.
filler: >-
  the, a, an, this, that, which, my, me, i, you, it, its, one, is, are, s, of, in, on, for, at, with, to, from, by, as,
  into, inside, within, and, where, what, there, please, click, press, tap, hit, use, make, goes, labelled, labeled,
  named, called, titled, says, saying, reads, shows, showing, containing, contains, lists, currently, control, element,
  thing, widget, right now

# Parts of a screen. One may choose between equal fits, and none rules out the only fit.
places: >-
  toolbar, tool bar, toolbox, formatting bar, formatting toolbar, sidebar, side bar, side panel, panel, pane, section,
  group, form, side, area, window, screen, page, browser, navigation, nav, nav bar, navbar, header, footer, status bar,
  pagination, list, table, row, line, column, card, record, top, bottom, left, right, upper, lower, corner, end, main,
  dialog, popup, sheet, tab, menu, product, customer

# What is acted on, which a button with a picture leaves unsaid.
objects: >-
  document, file, folder, text, selection, paragraph, cell, sheet, spreadsheet, page, current, last, change, format,
  formatting, order, horizontally, list, align, indent, draw, go, open, show, new

# How a picture looks.
looks: >-
  red, green, blue, yellow, orange, purple, black, white, gray, small, little, big, large, round, square, slanted,
  diagonal, curved, letter, symbol, sign, shaped, grid

# A caption means the same without these, and a description with them.
light: change, directly, now, here, us, this, page, only, name, number, code, address, term, order, filter, value, show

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
