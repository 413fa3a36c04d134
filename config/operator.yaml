# Every setting, with its default. Copy what you change into pilot.yaml. See docs/settings.md.

llm:
  # The model that decides, as NAME or PROVIDER:NAME. By default it follows from the API key that is set.
  reasoning_model: null
  # The model that describes and judges screens. By default, the reasoning model.
  vision_model: null
  # The model that finds a described target that the elements do not show. By default, the vision model.
  grounding_model: null
  # The provider of each model that is named without one.
  provider: null
  # The address of any chat-completions server, or of a gateway for the chosen provider.
  base_url: null
  # The reasoning model takes no images, so the vision model describes the screen to it.
  text_only: false
  # Offer the actions as tools. Without them, the model writes ACTION: lines.
  tool_calls: true
  # The most images in one request. Set 1 for a provider that accepts no more.
  max_images: 8
  # The history is condensed before a request would pass this size.
  max_request_mb: 4.5
  # The longest reply, thinking included.
  max_output_tokens: 4096
  # Seconds to wait for one reply.
  request_timeout: 300
  # Further tries after a rate limit, a server error or a lost connection.
  max_retries: 5
  # A provider that asks for a longer wait, in seconds, halts the run so that it can be resumed.
  max_retry_wait: 120
  # Pace the requests to stay under a provider's limit.
  requests_per_minute: null
  # How hard the reasoning model thinks. By default, its provider decides.
  effort: null
  # A shell command that prints a bearer token for Anthropic. It runs again whenever the token is refused.
  token_command: null
  # US dollars per million input tokens, for the reasoning model and for any model of unknown price.
  input_price: null
  # US dollars per million output tokens. Set it together with input_price.
  output_price: null

agent:
  # The most replies that the reasoning model gives in one run.
  max_steps: 50
  # The most that one run spends, in US dollars, over all models.
  max_cost: null
  # The longest run, in seconds.
  timeout: null

perception:
  # A larger screen is shrunk to this area and this longer side before a model sees it.
  max_image_size: "1280x800"
  # About how many tokens the list of elements may take in each step.
  element_tokens: 3000
  # Draw the elements' numbers on the screenshot that the model sees.
  marks: true
  # Read text from pixels where the accessibility tree has none.
  ocr: true
  # Tesseract's names of the languages on screen, such as eng+deu.
  ocr_languages: "eng"

grounding:
  # How the grounding model gives a point: in pixels of the image, on a grid of 0 to 1000, or from 0 to 1.
  coordinates: "pixels"

execution:
  # For risky actions: ask a person, allow all, or allow none.
  approve: "ask"
  # Seconds to wait for a click to change anything before it is reported as having no effect.
  effect_timeout: 5
  # Seconds to wait for a changing screen to come to rest.
  settle_timeout: 3
  # Seconds to wait for an application's first window.
  open_timeout: 60
  # Seconds that a shell action may take.
  shell_timeout: 120

verification:
  # Seconds that the --check command may take.
  check_timeout: 60

playbooks:
  # Seconds that a replayed step waits for its target, and then for what should follow.
  step_timeout: 15
  # The most replies that the model gives to repair one step.
  repair_steps: 8
  # A batch halts once this many rows in a row have gone wrong for a reason other than their own data.
  give_up_after: 5

desktop:
  # The desktop to use without --desktop: auto, local, sandbox or the name of a started one.
  default: "auto"
  # The size of a sandbox's screen.
  size: "1280x800"

memory:

bridges:

api:
