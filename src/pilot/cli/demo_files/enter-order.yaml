format: 1
name: enter-order
version: 1
task: 'Enter an order for {customer} with the reference {reference}: {quantity} of {product}. Express: {express}.'
parameters:
  customer: {example: Ada Lovelace}
  reference: {example: PO-48213}
  product: {example: Stapler}
  quantity: {example: '14'}
  express: {example: 'yes'}
steps:
  - do: click()
    target: {role: button, name: New order}
    then: {shows: [Save, Cancel]}
  - do: type(text="{customer}", overwrite=True)
    target: {role: textbox, name: Customer}
  - do: type(text="{reference}", overwrite=True)
    target: {role: textbox, name: Reference}
  - do: type(text="{product}", overwrite=True)
    target: {role: combobox, name: Product}
  - do: type(text="{quantity}", overwrite=True)
    target: {role: textbox, name: Quantity}
  - if: {value: '{express}', equals: 'yes'}
    steps:
      - do: click()
        target: {role: checkbox, name: Express}
        then: {state: checked}
  - do: click()
    target: {role: button, name: Save}
    commit: true
    then: {shows: ['Order {#} was saved.']}
