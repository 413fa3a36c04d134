# Other tasks in the same applications, about the same people and things. A model wrote them.
slots:
  person: [Maria Keller, Tom Okafor, Priya Nair, Jonas Berg, Lena Fischer, Omar Haddad, Sofia Rossi, Chen Wei, Aisha Khan, Ivan Petrov, Grace Obi, Lucas Silva, Emma Novak, Noah Dubois, Yuki Sato, Hannah Cole, Mateo Ruiz, Ingrid Holm, Samir Aziz, Olivia Grant]
  company: [Northwind, Contoso, Fabrikam, Globex, Initech, Umbrella, Hooli, Acme, Tailspin, Woodgrove, Litware, Proseware]
  product: [steel brackets, oak desk, lamp, garden hose, office chair, copper pipe, printer paper, headphones, projector, keyboard, bookshelf, hex bolts, monitor, door hinges]
  month: [January, February, March, April, May, June, July, August, September, October, November, December]
  day: [Monday, Tuesday, Wednesday, Thursday, Friday, tomorrow, next week]
  sheet: [budget.xlsx, payroll.xlsx, the inventory sheet, the sales sheet, the mailing list spreadsheet, the price list, the salaries sheet, the expenses workbook, forecast.ods, the revenue sheet]
  column: [quantity, margin, revenue, name, date, region, price, department, total, hourly rate]
  document: [the annual report, the handbook, the supplier contract, the proposal, the thesis, the policy document, the cover letter, the welcome letter, the meeting minutes, the rental agreement]
  deck: [the investor deck, the onboarding presentation, the kickoff deck, the training slides, the product launch presentation]
  picture: [the team photo, the logo, the scanned receipt, the car picture, the passport scan, the wedding photo, the banner, the product shot]
  folder: [Downloads, Documents, the project folder, the shared folder, Pictures, Accounting, the backup folder, Archive]
  site: [the intranet, the news site, the utility portal, the payroll portal, the shop, the blog, the bank's website]
  city: [Leeds, Oslo, Madrid, Lyon, Osaka, Denver, Munich, Porto]
  team: [warehouse, sales, support, marketing, finance, design]
  colour: [red, green, blue, yellow, grey]
  topic: [the renewal, the late delivery, the broken printer, the summer sale, the quarterly figures, the office move, the product launch, annual leave, the password policy]
tasks:
  - Look up the status of order {number} for {person}
  - Add a note to order {number} that {company} wants a call first
  - Change the quantity of {product} on order {number} to {few}
  - List the orders that {person} placed in {month}
  - Mark order {number} for {company} as shipped
  - Request a quote from {company} for {few} {product}
  - Create an invoice for {company} for {few} {product}
  - Email invoice {number} to {person}
  - Record a payment of {number} euros from {company}
  - Read the total of the {month} invoices for {company}
  - Receive {few} {product} into the {city} warehouse
  - Set the price of {product} to {few} euros
  - Add a picture of the {product} to its page in the shop
  - Reply to the review of the {product} by {person}
  - Check how many {product} are in stock in {city}
  - Add {person} as a contact at {company}
  - Change the phone number of {person} to 555-{number}
  - Assign the {company} account to {person}
  - Export the customers in {city} to a CSV file
  - Add a reminder to contact {company} on {day} about {topic}
  - Sum the {column} column in {sheet}
  - Make the {column} column of {sheet} wider
  - Hide the {column} column in {sheet}
  - Enter {number} in row {few} of {sheet}
  - Filter {sheet} to the rows for {month}
  - Format the {column} column of {sheet} as currency
  - Delete row {few} from {sheet}
  - Make the header row of {sheet} bold and {colour}
  - Draw a line chart of {column} in {sheet}
  - Add a sheet named {month} to {sheet}
  - Find the average {column} for {month} in {sheet}
  - Save {sheet} as CSV in {folder}
  - Print {few} copies of {document}
  - Change the font size of {document} to {few}
  - Add a paragraph about {topic} to {document}
  - Insert {picture} on page {few} of {document}
  - Add a comment for {person} on page {few} of {document}
  - Save {document} as a Word file in {folder}
  - Make the headings of {document} {colour}
  - Put the {month} date in the header of {document}
  - Add a slide about {topic} to {deck}
  - Delete slide {few} of {deck}
  - Change the title colour in {deck} to {colour}
  - Put {picture} on slide {few} of {deck}
  - Resize {picture} to {number} pixels wide
  - Add a {colour} border to {picture}
  - Write the caption {city} on {picture}
  - Export {picture} as a JPEG to {folder}
  - Move {document} to {folder}
  - Copy {picture} into {folder}
  - Create a folder named {company} in {folder}
  - Rename {document} so that it ends with {month}
  - Delete the {month} files from {folder}
  - Share {folder} with {person}
  - Log in to {site} as {person}
  - Search {site} for {topic}
  - Take a screenshot of {site} and save it in {folder}
  - Upload {document} to {site}
  - Find the cheapest train to {city} on {day}
  - Check the weather in {city} for {day}
  - Book a hotel in {city} for {few} nights in {month}
  - Send {person} an email about {topic}
  - Forward the message from {company} about {topic} to {person}
  - Archive the emails from {person} from {month}
  - Send {document} to the {team} team as an attachment
  - Mark the message from {person} about {topic} as unread
  - Schedule a meeting with {person} on {day} about {topic}
  - Invite the {team} team to lunch on {day}
  - Check whether {person} is free on {day}
  - Log {few} hours on the {company} project for {day}
  - Look up how much leave {person} has left
  - Move {person} to the {team} department
  - Download the {month} payslip of {person}
  - Change the job title of {person} in the staff directory
  - Open a support ticket for {person} about {topic}
  - Close ticket {number} from {company}
  - Assign ticket {number} to {person} in the {team} team
  - Add {person} to the {team} group
  - Change the email address on the account of {person}
  - Set the desktop wallpaper to {picture}
  - Set the time zone to that of {city}
  - Set the volume to {few} percent
  - Write a note about {topic} in the text editor and save it in {folder}
