format: 1
name: every-key
version: 3
task: Send {lines} to {customer}. Gift? {gift}
parameters:
  customer: {example: Ada Lovelace}
  lines: {example: a;b, default: a}
  gift: {example: 'yes', fixed: true}
  PASSWORD: {secret: true}
ignores: [Notes]
outputs: [number]
needs:
  open: [chromium http://localhost:8000/]
  share: [/srv/orders:ro]
setup:
  - do: type(text="{{PASSWORD}}", overwrite=True)
    target: {role: password, name: Password, app: Chromium}
reset:
  - do: press(key="escape")
    focus: {app: Chromium}
steps:
  - do: click()
    target: {role: button, name: Open, row: {Name: '{customer}'}, section: Customers, window: 'Shop {*}'}
    then: {shows: ['Customer: {customer}'], opens: Customer, settles: true}
  - do: drag_to()
    target: {role: cell, row: ['{customer}'], column: Town}
    to: {role: canvas, at: [0.25, 0.5], picture: dot}
    then: {selects: {role: cell, name: A1}}
  - if: {value: '{gift}', equals: 'yes'}
    steps:
      - do: click()
        target: {role: checkbox, name: Gift, dialog: Customer}
        then: {state: checked}
    else:
      - fail: No gift
  - for_each: line
    in: '{lines}'
    separator: ;
    steps:
      - do: type(text="{line}", enter=True)
        target: {role: cell, column: Item, new_row: true}
        recheck: false
        given: {empty: true}
      - call: other
        with: {item: '{line}'}
  - do: click()
    target: {role: button, name: Save}
    commit: true
    given: {shows: ['Customer: {customer}'], holds: {Number: 007}}
    then: {gone: true, clears: {role: textbox, name: Notes}}
  - do: read(name="number")
    target: {role: text, name: 'Order {#}'}
teardown:
  - if: {target: {name: Log out}}
    steps:
      - do: click("Log out")
  - if: {shows: Goodbye}
check: grep -q {number} orders.log
pictures:
  dot: iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==
