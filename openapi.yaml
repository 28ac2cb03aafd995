openapi: 3.1.0
info:
  title: Hyperplain
  description: Trains models small enough to read, and serves them.
  license:
    name: MIT OR Apache-2.0
    identifier: MIT OR Apache-2.0
  version: 0.3.0
paths:
  /v1/datasets:
    get:
      tags:
      - datasets
      summary: List the datasets
      description: A dataset must meet every filter that is given.
      operationId: list_datasets
      parameters:
      - name: name
        in: query
        description: The whole name, in its own case.
        required: false
        schema:
          type: string
      - name: sha256
        in: query
        description: The hash of the file as it was uploaded.
        required: false
        schema:
          type: string
      - name: created_after
        in: query
        description: From this day or time on, in RFC 3339. A day starts at 00:00 UTC.
        required: false
        schema:
          type: string
      - name: created_before
        in: query
        description: Up to this day or time, and without it.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: A part of the name or the id, in any letter case. Past 200,000 items, a page may end early or be empty.
        required: false
        schema:
          type: string
      - name: after
        in: query
        description: The `next` of the page before.
        required: false
        schema:
          type: integer
          format: int64
      - name: limit
        in: query
        description: 100 by default.
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: order
        in: query
        required: false
        schema:
          type: string
          enum:
          - oldest
          - newest
      - name: tag
        in: query
        description: '`KEY:VALUE`. Repeat it for several tags.'
        required: false
        schema:
          type: array
          items:
            type: string
      responses:
        '200':
          description: A page of datasets.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Dataset'
        default:
          description: Why the request failed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    post:
      tags:
      - datasets
      summary: Upload a table
      description: The body is the file, whatever its Content-Type, or a form with the file as `file`.
      operationId: upload_dataset
      parameters:
      - name: name
        in: query
        required: false
        schema:
          type: string
      - name: delimiter
        in: query
        description: One character, or comma, semicolon, tab, pipe or space.
        required: false
        schema:
          type: string
      - name: header
        in: query
        description: Whether the table starts with its columns' names.
        required: false
        schema:
          type: boolean
      - name: encoding
        in: query
        description: Such as utf-8, utf-16le or windows-1252. By default, the Content-Type's charset.
        required: false
        schema:
          type: string
      - name: skip_rows
        in: query
        description: The lines above the table.
        required: false
        schema:
          type: integer
          minimum: 0
      - name: sheet
        in: query
        description: The sheet of a workbook. By default, the one with the most cells.
        required: false
        schema:
          type: string
      - name: decimal
        in: query
        required: false
        schema:
          type: string
          description: What parts a number's whole from its fraction.
          enum:
          - point
          - comma
      - name: dates
        in: query
        required: false
        schema:
          type: string
          description: How to read a date like 01/02/2024.
          enum:
          - dmy
          - mdy
      - name: missing
        in: query
        description: |-
          The spellings of a missing value, in place of the usual ones: `?,-999`, a JSON array, or a
          JSON object of arrays by column.
        required: false
        schema:
          type: string
      - name: also_missing
        in: query
        description: As `missing`, but beside the usual spellings.
        required: false
        schema:
          type: string
      - name: types
        in: query
        description: 'Columns'' types: `zip:category,age:number`, or a JSON object.'
        required: false
        schema:
          type: string
      - name: bad_rows
        in: query
        required: false
        schema:
          type: string
          description: What happens to a line with too few or too many cells.
          enum:
          - error
          - skip
      - name: tag
        in: query
        description: '`KEY:VALUE`. Repeat it for several tags.'
        required: false
        schema:
          type: array
          items:
            type: string
      - name: Idempotency-Key
        in: header
        description: A retry with the same key returns what the first request made.
        required: false
        schema:
          type:
          - string
          - 'null'
      requestBody:
        content:
          application/octet-stream:
            schema:
              $ref: '#/components/schemas/File'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/FileForm'
          text/csv:
            schema:
              type: string
            example: |
              temperature,outcome
              36.5,well
              39.5,ill
              37.1,well
              38.9,ill
        required: true
      responses:
        '201':
          description: How the file was read.
          headers:
            Location:
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dataset'
        default:
          description: Why the request failed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/datasets/{id}:
    get:
      tags:
      - datasets
      summary: Get a dataset
      operationId: get_dataset
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          format: uuid
      responses:
        '200':
          description: The dataset.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dataset'
        default:
          description: Why the request failed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    delete:
      tags:
      - datasets
      summary: Delete a dataset
      description: |-
        Its cells are erased, and its space is returned. Models trained on it keep working.
        It is a 409 while an unfinished job needs it.
      operationId: delete_dataset
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          format: uuid
      responses:
        '204':
          description: Deleted.
        default:
          description: Why the request failed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/datasets/{id}/rows:
    get:
      tags:
      - datasets
      summary: List a dataset's rows
      description: They are as the server read them, and can be sent to predict as they are. A page of wide rows ends early.
      operationId: list_rows
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          format: uuid
      - name: after
        in: query
        description: The number of rows to pass over.
        required: false
        schema:
          type:
          - integer
          - 'null'
          minimum: 0
      - name: limit
        in: query
        description: 100 by default.
        required: false
        schema:
          type:
          - integer
          - 'null'
          maximum: 1000
          minimum: 1
      responses:
        '200':
          description: A page of rows.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Row'
        default:
          description: Why the request failed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/datasets/{id}/screen:
    post:
      tags:
      - datasets
      summary: Screen a dataset's columns
      description: |-
        Each column alone against the target: its bins with their weights of evidence, its information value, and its share
        of missing values. Nothing is stored.
      operationId: screen_dataset
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          format: uuid
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ScreenRequest'
        required: true
      responses:
        '200':
          description: The columns, the most telling first.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ScreenedTable'
        default:
          description: Why the request failed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/jobs:
    get:
      tags:
      - jobs
      summary: List the jobs
      description: A job must meet every filter that is given.
      operationId: list_jobs
      parameters:
      - name: status
        in: query
        required: false
        schema:
          type: string
          enum:
          - queued
          - running
          - succeeded
          - failed
          - cancelled
      - name: name
        in: query
        description: The whole name, in its own case.
        required: false
        schema:
          type: string
      - name: dataset_id
        in: query
        required: false
        schema:
          type: string
          format: uuid
      - name: target
        in: query
        required: false
        schema:
          type: string
      - name: algorithm
        in: query
        required: false
        schema:
          type: string
          enum:
          - cpnet
          - hyperplane
          - hypercube
          - additive
      - name: created_after
        in: query
        description: From this day or time on, in RFC 3339. A day starts at 00:00 UTC.
        required: false
        schema:
          type: string
      - name: created_before
        in: query
        description: Up to this day or time, and without it.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: A part of the name or the id, in any letter case. Past 200,000 items, a page may end early or be empty.
        required: false
        schema:
          type: string
      - name: after
        in: query
        description: The `next` of the page before.
        required: false
        schema:
          type: integer
          format: int64
      - name: limit
        in: query
        description: 100 by default.
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: order
        in: query
        required: false
        schema:
          type: string
          enum:
          - oldest
          - newest
      - name: tag
        in: query
        description: '`KEY:VALUE`. Repeat it for several tags.'
        required: false
        schema:
          type: array
          items:
            type: string
      responses:
        '200':
          description: A page of jobs.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Job'
        default:
          description: Why the request failed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    post:
      tags:
      - jobs
      summary: Submit a training job
      description: All that can be checked without training is checked at once.
      operationId: submit_job
      parameters:
      - name: Idempotency-Key
        in: header
        description: A retry with the same key returns what the first request made.
        required: false
        schema:
          type:
          - string
          - 'null'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/JobRequest'
            example:
              dataset_id: 01936f6e-8a3c-7d21-9a55-3f1c2b7e4d10
              target: outcome
              positive_class: ill
              params:
                max_terms: 4
        required: true
      responses:
        '202':
          description: The job is stored and queued.
          headers:
            Location:
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        default:
          description: Why the request failed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/jobs/{id}:
    get:
      tags:
      - jobs
      summary: Get a job, with its bounds
      operationId: get_job
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          format: uuid
      - name: wait
        in: query
        description: |-
          Holds the reply until the job ends, or for this many seconds, and 55 at most. A server that is
          short of connections answers sooner.
        required: false
        schema:
          type:
          - number
          - 'null'
          format: double
          minimum: 0
      responses:
        '200':
          description: The job.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        default:
          description: Why the request failed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    delete:
      tags:
      - jobs
      summary: Delete a job
      description: Its model stays. It is a 409 while the job runs.
      operationId: delete_job
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          format: uuid
      responses:
        '204':
          description: Deleted.
        default:
          description: Why the request failed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/jobs/{id}/cancel:
    post:
      tags:
      - jobs
      summary: Cancel a job
      description: A running job keeps its best model so far. Cancelling a job that has ended changes nothing.
      operationId: cancel_job
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          format: uuid
      responses:
        '200':
          description: The job.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        default:
          description: Why the request failed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/jobs/{id}/events:
    get:
      tags:
      - jobs
      summary: List or stream a job's progress
      description: |-
        With `Accept: text/event-stream`, each progress is a message with its `seq` as id. When the job
        ends, an event named `end` carries it, and the stream closes.
      operationId: list_events
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          format: uuid
      - name: after
        in: query
        description: Only events with a greater `seq`. A stream also honours Last-Event-ID.
        required: false
        schema:
          type:
          - integer
          - 'null'
          format: int64
      - name: limit
        in: query
        description: 1000 by default.
        required: false
        schema:
          type:
          - integer
          - 'null'
          maximum: 1000
          minimum: 1
      responses:
        '200':
          description: The events that the job has kept.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Event'
            text/event-stream:
              schema:
                type: string
        default:
          description: Why the request failed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/jobs/{id}/predictions:
    get:
      tags:
      - jobs
      summary: List a job's predictions for unseen rows
      description: What each row was predicted as by the model that had not seen it, by repeat, fold and row.
      operationId: list_held_out_predictions
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          format: uuid
      - name: after
        in: query
        description: The `next` of the page before.
        required: false
        schema:
          type:
          - integer
          - 'null'
          format: int32
          minimum: 0
      - name: limit
        in: query
        description: 10,000 by default. A page may end sooner.
        required: false
        schema:
          type:
          - integer
          - 'null'
          maximum: 10000
          minimum: 1
      responses:
        '200':
          description: A page of predictions.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_HeldOutPrediction'
        default:
          description: Why the request failed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/models:
    get:
      tags:
      - models
      summary: List the models
      description: A model must meet every filter that is given.
      operationId: list_models
      parameters:
      - name: name
        in: query
        description: The whole name, in its own case.
        required: false
        schema:
          type: string
      - name: dataset_id
        in: query
        required: false
        schema:
          type: string
          format: uuid
      - name: target
        in: query
        required: false
        schema:
          type: string
      - name: algorithm
        in: query
        required: false
        schema:
          type: string
          enum:
          - cpnet
          - hyperplane
          - hypercube
          - additive
      - name: created_after
        in: query
        description: From this day or time on, in RFC 3339. A day starts at 00:00 UTC.
        required: false
        schema:
          type: string
      - name: created_before
        in: query
        description: Up to this day or time, and without it.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: A part of the name or the id, in any letter case. Past 200,000 items, a page may end early or be empty.
        required: false
        schema:
          type: string
      - name: after
        in: query
        description: The `next` of the page before.
        required: false
        schema:
          type: integer
          format: int64
      - name: limit
        in: query
        description: 100 by default.
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: order
        in: query
        required: false
        schema:
          type: string
          enum:
          - oldest
          - newest
      - name: tag
        in: query
        description: '`KEY:VALUE`. Repeat it for several tags.'
        required: false
        schema:
          type: array
          items:
            type: string
      responses:
        '200':
          description: A page of models.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Model'
        default:
          description: Why the request failed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    post:
      tags:
      - models
      summary: Import a model
      description: |-
        Takes what `export?format=json` or `hyperplain train` wrote, checks it, and stores it under a new id.
        One that was edited loses its counts, metrics and proof, and warns of `edited_model`.
      operationId: import_model
      parameters:
      - name: Idempotency-Key
        in: header
        description: A retry with the same key returns what the first request made.
        required: false
        schema:
          type:
          - string
          - 'null'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Model'
        required: true
      responses:
        '201':
          description: The model.
          headers:
            Location:
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Model'
        default:
          description: Why the request failed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/models/{id}:
    get:
      tags:
      - models
      summary: Get a model
      operationId: get_model
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The model.
          headers:
            X-Model-Id:
              schema:
                type: string
              description: The id of the model that the path names.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Model'
        default:
          description: Why the request failed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    delete:
      tags:
      - models
      summary: Delete a model
      operationId: delete_model
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '204':
          description: Deleted.
          headers:
            X-Model-Id:
              schema:
                type: string
              description: The id of the model that the path names.
        default:
          description: Why the request failed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    patch:
      tags:
      - models
      summary: Rename a model
      description: Its id, its answers and its checksum stay.
      operationId: rename_model
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RenameRequest'
        required: true
      responses:
        '200':
          description: The model.
          headers:
            X-Model-Id:
              schema:
                type: string
              description: The id of the model that the path names.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Model'
        default:
          description: Why the request failed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/models/{id}/adjust:
    post:
      tags:
      - models
      summary: Adjust a model
      description: |-
        Stores a new model with the same points, and with another cut-off, policy for the unknown, table of risks, grades,
        labels, name or tags. It has the model as its `parent_id`, and keeps its drift reference. Figures and bounds that no longer hold are
        measured anew on the training rows, or dropped.
      operationId: adjust_model
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: A retry with the same key returns what the first request made.
        required: false
        schema:
          type:
          - string
          - 'null'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AdjustRequest'
        required: true
      responses:
        '201':
          description: The new model.
          headers:
            Location:
              schema:
                type: string
            X-Model-Id:
              schema:
                type: string
              description: The id of the model that the path names.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Model'
        default:
          description: Why the request failed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/models/{id}/predict:
    post:
      tags:
      - models
      summary: Predict
      description: |-
        Takes rows as JSON, or a file. Cells are read by the training schema, and null is a missing
        value. With `Accept: text/csv` the reply is CSV, with a line for each line below the file's header.
      operationId: predict
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      - name: explain
        in: query
        description: Adds each row's reasons.
        required: false
        schema:
          type:
          - boolean
          - 'null'
      - name: reasons_for
        in: query
        description: 'For a card: adds the columns that draw each row toward this class, or to a `higher` or `lower` amount.'
        required: false
        schema:
          type:
          - string
          - 'null'
      - name: reasons_from
        in: query
        required: false
        schema:
          oneOf:
          - type: string
            description: 'What a row''s points are held against. `best`: each column''s best value. `average`: the training rows'' mean points.'
            enum:
            - best
            - average
          - type: 'null'
      - name: id_column
        in: query
        description: A column to echo as each prediction's `id`.
        required: false
        schema:
          type:
          - string
          - 'null'
      - name: on_error
        in: query
        description: What a bad cell fails, or an unknown value that the model refuses.
        required: false
        schema:
          oneOf:
          - type: string
            enum:
            - request
            - row
          - type: 'null'
      - name: min_probability
        in: query
        description: 'With two classes: predict the positive one from this probability up, in place of the model''s own cut-off.'
        required: false
        schema:
          type:
          - number
          - 'null'
          format: double
          maximum: 1
          minimum: 0
      - name: drift
        in: query
        description: With false, these rows do not count toward the model's drift. Use it for trials.
        required: false
        schema:
          type:
          - boolean
          - 'null'
      - name: delimiter
        in: query
        description: For a file, as in an upload.
        required: false
        schema:
          type:
          - string
          - 'null'
      - name: header
        in: query
        required: false
        schema:
          type:
          - boolean
          - 'null'
      - name: encoding
        in: query
        required: false
        schema:
          type:
          - string
          - 'null'
      - name: skip_rows
        in: query
        required: false
        schema:
          type:
          - integer
          - 'null'
          minimum: 0
      - name: sheet
        in: query
        required: false
        schema:
          type:
          - string
          - 'null'
      - name: decimal
        in: query
        description: For text that is written otherwise than the training file was.
        required: false
        schema:
          oneOf:
          - type: string
            description: What parts a number's whole from its fraction.
            enum:
            - point
            - comma
          - type: 'null'
      - name: dates
        in: query
        required: false
        schema:
          oneOf:
          - type: string
            description: How to read a date like 01/02/2024.
            enum:
            - dmy
            - mdy
          - type: 'null'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PredictRequest'
            example:
              rows:
              - temperature: 38.4
          application/octet-stream:
            schema:
              $ref: '#/components/schemas/File'
          text/csv:
            schema:
              type: string
            example: |
              temperature,outcome
              36.5,well
              39.5,ill
              37.1,well
              38.9,ill
        required: true
      responses:
        '200':
          description: A prediction for each row.
          headers:
            X-Model-Id:
              schema:
                type: string
              description: The id of the model that the path names.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PredictReply'
              example:
                predictions:
                - label: ill
                  probabilities:
                    ill: 0.83
                    well: 0.17
                  training_rows: 2
                  cutoff: 1
                  score: 2
                cutoff: 1
                model_id: 01936f6e-9c77-7f03-b1c8-0d2e4a6b8c34
            text/csv:
              schema:
                type: string
        default:
          description: Why the request failed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/models/{id}/rules:
    get:
      tags:
      - models
      summary: Get a model's rules
      description: |-
        They are the model itself: applied to any row, they give predict's label. `html` is a fragment without styles,
        and `csv` is a card's table of points.
      operationId: get_rules
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      - name: format
        in: query
        required: false
        schema:
          oneOf:
          - type: string
            enum:
            - text
            - markdown
            - html
            - latex
            - json
            - csv
          - type: 'null'
      responses:
        '200':
          description: The rules.
          headers:
            X-Model-Id:
              schema:
                type: string
              description: The id of the model that the path names.
          content:
            text/plain:
              schema:
                type: string
              example: |
                Predict outcome = ill when the points add up to 1 or more.
                Otherwise predict outcome = well.

                  column       value       points
                  temperature  under 38         0
                               38 or more      +2
                               unknown         +1

                  total  chance of ill  in training
                      0            17%       0 of 2
                      1            50%       0 of 0
                      2            83%       2 of 2

                Take one row from each part. A blank or a value that is not listed is unknown.
                The unknown has the average points of its column.
            text/markdown:
              schema:
                type: string
            text/html:
              schema:
                type: string
            application/x-latex:
              schema:
                type: string
            application/json:
              schema:
                $ref: '#/components/schemas/Rules'
            text/csv:
              schema:
                type: string
        default:
          description: Why the request failed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/models/{id}/export:
    get:
      tags:
      - models
      summary: Export a model
      description: Every export gives predict's answer on every row.
      operationId: export_model
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      - name: format
        in: query
        required: false
        schema:
          oneOf:
          - type: string
            enum:
            - json
            - network
            - sql
            - python
            - onnx
            - pmml
          - type: 'null'
      - name: table
        in: query
        description: 'For sql, and needed there: the table to score. It is quoted, so a dot is part of the name.'
        required: false
        schema:
          type:
          - string
          - 'null'
      - name: schema
        in: query
        description: 'For sql: the table''s schema.'
        required: false
        schema:
          type:
          - string
          - 'null'
      - name: dialect
        in: query
        required: false
        schema:
          oneOf:
          - type: string
            enum:
            - sqlite
            - postgresql
            - duckdb
            - spark
          - type: 'null'
      - name: outputs
        in: query
        description: |-
          For sql and onnx: any of `label` (or `value`), `score`, `probability`, `probabilities`, `grade` and `reasons`,
          with commas between them. `score:risk` renames one.
        required: false
        schema:
          type:
          - string
          - 'null'
      - name: reasons_for
        in: query
        description: 'For the output `reasons`, and for pmml: the class that they speak for. The positive one by default.'
        required: false
        schema:
          type:
          - string
          - 'null'
      - name: reasons_from
        in: query
        required: false
        schema:
          oneOf:
          - type: string
            description: 'What a row''s points are held against. `best`: each column''s best value. `average`: the training rows'' mean points.'
            enum:
            - best
            - average
          - type: 'null'
      - name: typed
        in: query
        description: 'For sql: the table''s columns have the right types and hold NULL where a value is missing, so none is cleaned.'
        required: false
        schema:
          type:
          - boolean
          - 'null'
      responses:
        '200':
          description: The export.
          headers:
            X-Model-Id:
              schema:
                type: string
              description: The id of the model that the path names.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/JsonExport'
            application/sql:
              schema:
                type: string
            text/x-python:
              schema:
                type: string
            application/xml:
              schema:
                type: string
            application/octet-stream:
              schema:
                $ref: '#/components/schemas/File'
        default:
          description: Why the request failed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/models/{id}/evidence:
    get:
      tags:
      - models
      summary: Get a hyperplane's reasons
      description: The training rows that it gives up on, and a few rows that no hyperplane gets all right.
      operationId: get_evidence
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The evidence.
          headers:
            X-Model-Id:
              schema:
                type: string
              description: The id of the model that the path names.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Evidence'
        default:
          description: Why the request failed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/models/{id}/evaluate:
    post:
      tags:
      - models
      summary: Score a model on a dataset
      operationId: evaluate_model
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EvaluateRequest'
        required: true
      responses:
        '200':
          description: The figures on the rows that have a target.
          headers:
            X-Model-Id:
              schema:
                type: string
              description: The id of the model that the path names.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelEvaluation'
        default:
          description: Why the request failed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/models/{id}/report:
    get:
      tags:
      - models
      summary: Get a model's report
      description: One page to file or to print, which makes no request of its own.
      operationId: get_report
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      - name: dataset_id
        in: query
        description: A dataset to score the model on, whose figures then lead the report.
        required: false
        schema:
          type:
          - string
          - 'null'
          format: uuid
      - name: group_by
        in: query
        description: A column of that dataset, each of whose values gets figures of its own.
        required: false
        schema:
          type:
          - string
          - 'null'
      - name: against
        in: query
        description: The id or alias of a model to compare with on that dataset.
        required: false
        schema:
          type:
          - string
          - 'null'
      - name: format
        in: query
        required: false
        schema:
          oneOf:
          - type: string
            description: '`form` is the card alone, with a box to tick for each range.'
            enum:
            - report
            - form
          - type: 'null'
      responses:
        '200':
          description: The report.
          headers:
            X-Model-Id:
              schema:
                type: string
              description: The id of the model that the path names.
          content:
            text/html:
              schema:
                type: string
        default:
          description: Why the request failed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/models/{id}/drift:
    get:
      tags:
      - models
      summary: Get the drift of what a model has scored
      description: |-
        Compares the rows that predict and infer have answered, on all replicas, with the training rows. By custom, a PSI
        under 0.1 is stable, and one over 0.25 is a large shift.
      operationId: get_drift
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      - name: from
        in: query
        description: The first day, in UTC, such as 2026-03-01. By default, the period has 30 days. It may have 366.
        required: false
        schema:
          type:
          - string
          - 'null'
      - name: to
        in: query
        description: The last day, which counts too. Today by default.
        required: false
        schema:
          type:
          - string
          - 'null'
      responses:
        '200':
          description: The drift.
          headers:
            X-Model-Id:
              schema:
                type: string
              description: The id of the model that the path names.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Drift'
        default:
          description: Why the request failed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    post:
      tags:
      - models
      summary: Get a dataset's drift from a model's training rows
      description: Its rows are not added to the model's counts.
      operationId: measure_drift
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/DriftRequest'
        required: true
      responses:
        '200':
          description: The drift.
          headers:
            X-Model-Id:
              schema:
                type: string
              description: The id of the model that the path names.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Drift'
        default:
          description: Why the request failed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/models/{id}/drift/reference:
    put:
      tags:
      - models
      summary: Set the rows that a model's drift is measured against
      description: They take the place of the training rows, also for past days. The dataset may be deleted afterwards.
      operationId: put_drift_reference
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/DriftRequest'
        required: true
      responses:
        '200':
          description: The reference.
          headers:
            X-Model-Id:
              schema:
                type: string
              description: The id of the model that the path names.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DriftReference'
        default:
          description: Why the request failed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/aliases:
    get:
      tags:
      - aliases
      summary: List the aliases
      operationId: list_aliases
      parameters:
      - name: model_id
        in: query
        description: Only the aliases that point to this model.
        required: false
        schema:
          $ref: '#/components/schemas/ModelId'
      - name: search
        in: query
        description: A part of the name or the id, in any letter case. Past 200,000 items, a page may end early or be empty.
        required: false
        schema:
          type: string
      - name: after
        in: query
        description: The `next` of the page before.
        required: false
        schema:
          type: integer
          format: int64
      - name: limit
        in: query
        description: 100 by default.
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: order
        in: query
        required: false
        schema:
          type: string
          enum:
          - oldest
          - newest
      responses:
        '200':
          description: A page of aliases.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Alias'
        default:
          description: Why the request failed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/aliases/{name}:
    get:
      tags:
      - aliases
      summary: Get an alias, with its history
      operationId: get_alias
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The alias.
          headers:
            ETag:
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Alias'
        default:
          description: Why the request failed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    put:
      tags:
      - aliases
      summary: Create or move an alias
      description: |-
        The name then works wherever a model's id does. Every request gets the old model or the new, whole.
        `warnings` says if the new one needs other columns, or has another target, classes, scale or grades.
      operationId: put_alias
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
          pattern: ^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$
      - name: dry_run
        in: query
        description: Answers with the move's warnings, and makes no move. The ETag is then that of the alias as it stays.
        required: false
        schema:
          type:
          - boolean
          - 'null'
      - name: If-Match
        in: header
        description: The alias's ETag, which is its model's id in quotes. It is a 412 if the alias has moved since.
        required: false
        schema:
          type:
          - string
          - 'null'
      - name: If-None-Match
        in: header
        description: '`*` makes it a 412 if the alias exists.'
        required: false
        schema:
          type:
          - string
          - 'null'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AliasRequest'
        required: true
      responses:
        '200':
          description: The alias.
          headers:
            ETag:
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Alias'
        default:
          description: Why the request failed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    delete:
      tags:
      - aliases
      summary: Delete an alias
      description: Its models stay.
      operationId: delete_alias
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      - name: If-Match
        in: header
        description: The alias's ETag, which is its model's id in quotes. It is a 412 if the alias has moved since.
        required: false
        schema:
          type:
          - string
          - 'null'
      - name: If-None-Match
        in: header
        description: '`*` makes it a 412 if the alias exists.'
        required: false
        schema:
          type:
          - string
          - 'null'
      responses:
        '204':
          description: Deleted.
        default:
          description: Why the request failed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/aliases/{name}/rollback:
    post:
      tags:
      - aliases
      summary: Undo an alias's last move
      description: Each call goes one move further back, and steps over deleted models. It is a 409 if there is no earlier model.
      operationId: roll_back_alias
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      - name: If-Match
        in: header
        description: The alias's ETag, which is its model's id in quotes. It is a 412 if the alias has moved since.
        required: false
        schema:
          type:
          - string
          - 'null'
      - name: If-None-Match
        in: header
        description: '`*` makes it a 412 if the alias exists.'
        required: false
        schema:
          type:
          - string
          - 'null'
      responses:
        '200':
          description: The alias.
          headers:
            ETag:
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Alias'
        default:
          description: Why the request failed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v2:
    get:
      tags:
      - inference
      summary: Server metadata
      operationId: get_server_metadata
      responses:
        '200':
          description: The server.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ServerMetadata'
        default:
          description: Why the request failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InferenceError'
  /v2/health/live:
    get:
      tags:
      - inference
      summary: Server live
      operationId: get_server_live
      responses:
        '200':
          description: It is.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ServerHealth'
        default:
          description: Why the request failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InferenceError'
      security:
      - {}
  /v2/health/ready:
    get:
      tags:
      - inference
      summary: Server ready
      operationId: get_server_ready
      responses:
        '200':
          description: It is.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ServerHealth'
        default:
          description: Why the request failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InferenceError'
      security:
      - {}
  /v2/models/{id}:
    get:
      tags:
      - inference
      summary: Model metadata
      operationId: get_model_metadata
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Its inputs and outputs.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelMetadata'
        default:
          description: Why the request failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InferenceError'
  /v2/models/{id}/ready:
    get:
      tags:
      - inference
      summary: Model ready
      operationId: get_model_ready
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: It is.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelReady'
        default:
          description: Why the request failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InferenceError'
  /v2/models/{id}/infer:
    post:
      tags:
      - inference
      summary: Infer
      description: |-
        One input for each column, of shape `[N]` or `[N, 1]`. Null, NaN and "" are missing values.
        A version is the model's id, or that of any model to which the alias has pointed.
      operationId: infer
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/InferenceRequest'
            example:
              inputs:
              - name: temperature
                shape:
                - 2
                datatype: FP64
                data:
                - 38.4
                - null
          application/octet-stream:
            schema:
              $ref: '#/components/schemas/File'
        required: true
      responses:
        '200':
          description: The outputs.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InferenceReply'
            application/octet-stream:
              schema:
                $ref: '#/components/schemas/File'
        default:
          description: Why the request failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InferenceError'
  /v2/models/{id}/versions/{version}:
    get:
      tags:
      - inference
      summary: Model metadata, with a version
      operationId: get_version_metadata
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      - name: version
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Its inputs and outputs.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelMetadata'
        default:
          description: Why the request failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InferenceError'
  /v2/models/{id}/versions/{version}/ready:
    get:
      tags:
      - inference
      summary: Model ready, with a version
      operationId: get_version_ready
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      - name: version
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: It is.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelReady'
        default:
          description: Why the request failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InferenceError'
  /v2/models/{id}/versions/{version}/infer:
    post:
      tags:
      - inference
      summary: Infer, with a version
      description: |-
        One input for each column, of shape `[N]` or `[N, 1]`. Null, NaN and "" are missing values.
        A version is the model's id, or that of any model to which the alias has pointed.
      operationId: infer_with_version
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      - name: version
        in: path
        required: true
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/InferenceRequest'
            example:
              inputs:
              - name: temperature
                shape:
                - 2
                datatype: FP64
                data:
                - 38.4
                - null
          application/octet-stream:
            schema:
              $ref: '#/components/schemas/File'
        required: true
      responses:
        '200':
          description: The outputs.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InferenceReply'
            application/octet-stream:
              schema:
                $ref: '#/components/schemas/File'
        default:
          description: Why the request failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InferenceError'
  /healthz:
    get:
      tags:
      - operations
      summary: Whether the process answers
      operationId: get_health
      responses:
        '200':
          description: It does.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
              example:
                status: ok
        default:
          description: Why the request failed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - {}
  /readyz:
    get:
      tags:
      - operations
      summary: Whether the server can take work
      description: |-
        It is a 503 while the server stops, or if its data folder's database does not answer. An outage of PostgreSQL
        leaves it ready, since warm models go on predicting.
      operationId: get_readiness
      responses:
        '200':
          description: It can.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
        default:
          description: Why the request failed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - {}
  /metrics:
    get:
      tags:
      - operations
      summary: Metrics for Prometheus
      operationId: get_metrics
      responses:
        '200':
          description: OpenMetrics text.
          content:
            application/openmetrics-text:
              schema:
                type: string
        default:
          description: Why the request failed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /openapi.yaml:
    get:
      tags:
      - operations
      summary: This document
      operationId: get_openapi
      responses:
        '200':
          description: OpenAPI 3.1.
          content:
            application/yaml:
              schema:
                type: object
        default:
          description: Why the request failed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - {}
components:
  schemas:
    Addend:
      type: object
      required:
      - column
      - coefficient
      properties:
        column:
          type: string
        coefficient:
          type: number
          format: double
      additionalProperties: false
    AdjustRequest:
      type: object
      description: What to change in a model. What is left out stays as it is.
      properties:
        dataset_id:
          type:
          - string
          - 'null'
          format: uuid
          description: |-
            The rows, with the target, on which shares and averages are taken. By default the training table, if it is
            still stored. `recalibrate` needs it.
        decision:
          oneOf:
          - $ref: '#/components/schemas/Decision'
          - type: 'null'
        unknown:
          oneOf:
          - $ref: '#/components/schemas/UnknownPolicy'
          - type: 'null'
        recalibrate:
          oneOf:
          - $ref: '#/components/schemas/Recalibration'
          - type: 'null'
        labels:
          type:
          - object
          - 'null'
          description: They take the place of all the model's labels.
          additionalProperties:
            $ref: '#/components/schemas/ColumnLabel'
          propertyNames:
            type: string
        grades:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Grade'
          description: They take the place of the model's grades. An empty list removes those.
          maxItems: 50
        positive_class:
          type:
          - string
          - 'null'
          description: |-
            Confirms the model's own. A `decision`, `grades`, a worded reason or the riskiest `unknown` needs it if neither
            the job nor the target's values settled the class.
        name:
          type:
          - string
          - 'null'
          maxLength: 200
        tags:
          type:
          - object
          - 'null'
          description: They take the place of all the model's tags.
          additionalProperties:
            type: string
          propertyNames:
            type: string
      additionalProperties: false
    Algorithm:
      type: string
      enum:
      - cpnet
      - hyperplane
      - hypercube
      - additive
    Alias:
      type: object
      required:
      - name
      - model_id
      properties:
        name:
          type: string
        model_id:
          $ref: '#/components/schemas/ModelId'
        previous_model_id:
          oneOf:
          - $ref: '#/components/schemas/ModelId'
            description: 'After a move, a rollback or a dry run: the model that it had before.'
          - type: 'null'
        history:
          type: array
          items:
            $ref: '#/components/schemas/AliasMove'
          description: The latest moves, newest first. Lists leave it out.
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
          description: 'After those: what its callers will find changed.'
    AliasMove:
      type: object
      required:
      - model_id
      - moved_at
      properties:
        model_id:
          $ref: '#/components/schemas/ModelId'
        moved_at:
          type: string
          format: date-time
        undone_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When a rollback undid the move.
    AliasRequest:
      type: object
      required:
      - model_id
      properties:
        model_id:
          $ref: '#/components/schemas/ModelId'
      additionalProperties: false
    AmountOutput:
      type: object
      description: The total is the predicted amount, as far as it lies within the limits.
      required:
      - unit
      - coverage
      - margins
      properties:
        unit:
          $ref: '#/components/schemas/Unit'
        coverage:
          type: number
          format: double
          description: The share of new rows whose true value the intervals are made to hold.
        margins:
          type: array
          items:
            $ref: '#/components/schemas/Margin'
          description: By rising prediction. The first also holds for all predictions below it.
        least:
          type:
          - number
          - 'null'
          format: double
          description: The least that the target can be. No prediction and no interval goes below it.
        most:
          type:
          - number
          - 'null'
          format: double
          description: The most that it can be.
      additionalProperties: false
    Attribute:
      type: object
      description: One row of a card's table.
      required:
      - when
      properties:
        when:
          $ref: '#/components/schemas/When'
        points:
          type: array
          items:
            type: number
            format: double
          description: 'As printed: one entry, or one for each class if the output is `shares`. An editor may leave them out.'
      additionalProperties: false
    AttributeRule:
      type: object
      required:
      - text
      - kind
      - points
      properties:
        text:
          type: string
          description: As printed.
        kind:
          type: string
          description: '`range`, `levels`, `special`, `missing`, or `unknown` for any cell that no other attribute lists.'
        at_least:
          type:
          - number
          - 'null'
          format: double
          description: The ends of a range. A date is in days from 1970, and a time in seconds.
        over:
          type:
          - number
          - 'null'
          format: double
        under:
          type:
          - number
          - 'null'
          format: double
        at_most:
          type:
          - number
          - 'null'
          format: double
        levels:
          type:
          - array
          - 'null'
          items:
            type: string
        special_value:
          type:
          - number
          - 'null'
          format: double
        points:
          type: array
          items:
            type: number
            format: double
          description: 'As printed: one entry, or one for each class.'
        relativity:
          type:
          - number
          - 'null'
          format: double
          description: 'For a rate: the factor that the points stand for.'
        refused:
          type:
          - boolean
          - 'null'
          description: True of the unknown in a model that refuses it. Its points then count only in the model's figures.
    Axis:
      type: object
      description: One input, or a projection of several.
      required:
      - terms
      - weight
      properties:
        terms:
          type: array
          items:
            $ref: '#/components/schemas/WeightedInput'
        weight:
          type: number
          format: double
          description: The distance that one unit of this axis counts for.
      additionalProperties: false
    AxisRule:
      type: object
      required:
      - name
      - terms
      - weight
      properties:
        name:
          type: string
        terms:
          type: array
          items:
            $ref: '#/components/schemas/TermRule'
        weight:
          type: number
          format: double
    Balanced:
      type: string
      enum:
      - balanced
    Band:
      type: object
      description: The risk of the scores from `from` up to, but without, the next band's.
      required:
      - from
      - risk
      properties:
        from:
          type: integer
          format: int64
        risk:
          $ref: '#/components/schemas/Risk'
      additionalProperties: false
    BandRule:
      type: object
      description: The scores from `from` to `to`, both included.
      required:
      - from
      - to
      - risk
      properties:
        from:
          type: integer
          format: int64
        to:
          type: integer
          format: int64
        risk:
          $ref: '#/components/schemas/Risk'
    Basis:
      type: string
      description: |-
        What a rule's chances and counts rest on.

        `rows`: the training rows. `repeats`: those rows, each as often as its whole weight says. `weighted_rows`: the
        chances follow the rows' weights, and the counts are of rows. `edited`: the rule was changed after training, so
        its chances were not measured for it, and its counts are 0.
      enum:
      - rows
      - repeats
      - weighted_rows
      - edited
    BinEntry:
      oneOf:
      - type: number
        format: double
      - type: string
      - type: array
        items:
          type: string
      description: The start of a range, as a number or as a date in ISO 8601, or a group of levels.
    Bootstrap:
      type: object
      description: The whole training, repeated on resamples of its rows. A figure of one horizon is named like `auc_by_5`.
      required:
      - resamples
      - optimism
      - corrected
      - chosen_columns
      - same_columns
      - prediction_change
      - predictions
      properties:
        resamples:
          type: integer
          description: How many gave a model. They are fewer than were asked for if time ran out.
          minimum: 0
        optimism:
          type: object
          description: 'For each figure: its mean on a model''s own resample, less that on the training rows.'
          additionalProperties:
            type: number
            format: double
          propertyNames:
            type: string
        corrected:
          type: object
          description: Each training figure less its optimism, which is what to expect on new rows.
          additionalProperties:
            type: number
            format: double
          propertyNames:
            type: string
        chosen_columns:
          type: array
          items:
            $ref: '#/components/schemas/ResampledColumn'
          description: The columns of this model and of the resamples' models, from the most often chosen.
        same_columns:
          type: integer
          description: The resamples whose model has just this model's columns.
          minimum: 0
        prediction_change:
          type: number
          format: double
          description: |-
            The mean distance between a row's prediction and a resample's for it. A prediction is a risk, a rate or an
            amount. With more than two classes it is the probability of this model's label.
        label_change:
          type:
          - number
          - 'null'
          format: double
          description: How often a resample's model gives a row another label or flag.
        predictions:
          type: array
          items:
            $ref: '#/components/schemas/ResampledPrediction'
          description: For about 50 rows that are spread evenly from the lowest prediction to the highest.
    Bounds:
      type: object
      description: How far a search has come.
      required:
      - primal
      - dual
      - gap
      - primal_errors
      - dual_errors
      properties:
        primal:
          type: number
          format: double
          description: The weighted accuracy of the best answer found.
        dual:
          type: number
          format: double
          description: The most that the search can still reach.
        gap:
          type: number
          format: double
          description: The dual less the primal.
        primal_errors:
          type: number
          format: double
          description: The weighted errors of the best answer found.
        dual_errors:
          type: number
          format: double
          description: No answer has fewer.
    BoxRule:
      type: object
      required:
      - class
      - state
      - sides
      - training_rows
      - counts
      properties:
        class:
          type: string
        state:
          type: string
          description: '`homogeneous`, `inhomogeneous` or `empty`, by its training rows.'
        sides:
          type: array
          items:
            $ref: '#/components/schemas/SideRule'
        training_rows:
          type: integer
          minimum: 0
        counts:
          type: array
          items:
            type: number
            format: double
          description: In the order of `classes`.
    BoxShape:
      type: string
      enum:
      - tight
      - cells
    Boxes:
      type: object
      required:
      - shape
      - axes
      - boxes
      - tie_step
      properties:
        shape:
          $ref: '#/components/schemas/BoxShape'
        axes:
          type: array
          items:
            $ref: '#/components/schemas/Axis'
        boxes:
          type: array
          items:
            $ref: '#/components/schemas/Hypercube'
          description: In the order of their classes, so that the first class of equals is also the first box's.
        tie_step:
          type: number
          format: double
          description: |-
            Each box adds this to its distance once more than the one before. Distances that are equal
            on paper then go to the first box, whatever rounding or order of summation does to them.
      additionalProperties: false
    BoxesRule:
      type: object
      required:
      - shape
      - axes
      - boxes
      - tie_step
      properties:
        shape:
          $ref: '#/components/schemas/BoxShape'
        axes:
          type: array
          items:
            $ref: '#/components/schemas/AxisRule'
        boxes:
          type: array
          items:
            $ref: '#/components/schemas/BoxRule'
          description: The one with the least distance decides, and the first of equals.
        tie_step:
          type: number
          format: double
          description: Added to a box's distance once for every box before it.
    Card:
      type: object
      required:
      - start
      - characteristics
      - output
      properties:
        start:
          type: array
          items:
            type: number
            format: double
          description: 'The points that every row starts with: one entry, or one for each class if there are more than two.'
        characteristics:
          type: array
          items:
            $ref: '#/components/schemas/Characteristic'
        output:
          $ref: '#/components/schemas/CardOutput'
      additionalProperties: false
    CardOutput:
      oneOf:
      - type: object
        description: For two classes.
        required:
        - risk
        properties:
          risk:
            $ref: '#/components/schemas/RiskTable'
            description: For two classes.
      - type: object
        description: |-
          For more, where each class has characteristics of its own. The highest risk times its weight wins, and the
          first of equals.
        required:
        - risk_by_class
        properties:
          risk_by_class:
            type: array
            items:
              $ref: '#/components/schemas/ClassRisks'
            description: |-
              For more, where each class has characteristics of its own. The highest risk times its weight wins, and the
              first of equals.
      - type: object
        description: For more, where each attribute has points for every class.
        required:
        - shares
        properties:
          shares:
            $ref: '#/components/schemas/Softmax'
            description: For more, where each attribute has points for every class.
      - type: object
        required:
        - amount
        properties:
          amount:
            $ref: '#/components/schemas/AmountOutput'
      - type: object
        required:
        - survival
        properties:
          survival:
            $ref: '#/components/schemas/SurvivalTable'
      - type: object
        required:
        - rate
        properties:
          rate:
            $ref: '#/components/schemas/RateTable'
    CardRules:
      type: object
      description: A card as the rule text prints it.
      required:
      - start
      - characteristics
      - risk_tables
      properties:
        start:
          type: array
          items:
            type: number
            format: double
          description: 'The points that every row starts with: one entry, or one for each class if there are more than two.'
        characteristics:
          type: array
          items:
            $ref: '#/components/schemas/CharacteristicRule'
          description: A row of data takes one attribute from each.
        cutoff:
          type:
          - integer
          - 'null'
          format: int64
          description: 'With two classes: this score and all riskier ones predict the positive class.'
        scaling:
          oneOf:
          - $ref: '#/components/schemas/Scaling'
            description: If the job had one. The risk then falls as the score rises.
          - type: 'null'
        risk_tables:
          type: array
          items:
            $ref: '#/components/schemas/RiskTableRule'
          description: |-
            With two classes: the positive one's. With more, where each has characteristics of its own: one for each, of
            which the highest chance times `weight` wins, and the first of equals.
        softmax:
          oneOf:
          - $ref: '#/components/schemas/Softmax'
            description: With more classes, where each attribute has points for all of them.
          - type: 'null'
        amount:
          oneOf:
          - $ref: '#/components/schemas/AmountOutput'
            description: For an amount.
          - type: 'null'
        survival:
          oneOf:
          - $ref: '#/components/schemas/SurvivalTable'
            description: For a time to an event, with the `horizons` of its risks.
          - type: 'null'
        horizons:
          type:
          - array
          - 'null'
          items:
            type: number
            format: double
        rate:
          oneOf:
          - $ref: '#/components/schemas/RateTable'
          - type: 'null'
        grades:
          type: array
          items:
            $ref: '#/components/schemas/GradeRule'
          description: By rising risk.
    Characteristic:
      type: object
      description: One part of a card. It has `column` or `sum`.
      required:
      - attributes
      properties:
        class:
          type:
          - string
          - 'null'
          description: 'Where each class has characteristics of its own: the class whose total this one adds to.'
        column:
          type:
          - string
          - 'null'
        sum:
          type: array
          items:
            $ref: '#/components/schemas/Addend'
          description: Number columns with their coefficients. If one of two is missing or special, the sum is missing.
        attributes:
          type: array
          items:
            $ref: '#/components/schemas/Attribute'
          description: 'In this order: special values, rising ranges or groups of levels, `missing`, and `unknown`.'
        mean_points:
          type: array
          items:
            type: number
            format: double
          description: The mean points of the training rows, with an entry for each of an attribute's. An edited card has none.
      additionalProperties: false
    CharacteristicRule:
      type: object
      required:
      - text
      - columns
      - attributes
      properties:
        text:
          type: string
          description: The column's name with its label, or the sum, as printed.
        class:
          type:
          - string
          - 'null'
          description: Where each class has characteristics of its own.
        columns:
          type: array
          items:
            type: string
        coefficients:
          type:
          - array
          - 'null'
          items:
            type: number
            format: double
          description: 'For a sum: one for each column.'
        attributes:
          type: array
          items:
            $ref: '#/components/schemas/AttributeRule'
    ChosenColumn:
      type: object
      description: A column, and how many folds' models use it.
      required:
      - name
      - folds
      properties:
        name:
          type: string
        folds:
          type: integer
          minimum: 0
    ClassRisks:
      type: object
      description: The risk of one class against the rest, at each total of that class.
      required:
      - weight
      - bands
      properties:
        weight:
          type: integer
          format: int64
          description: The class's weight. It is whole, so that products compare exactly.
        bands:
          type: array
          items:
            $ref: '#/components/schemas/Band'
          description: By rising total. The first starts at the lowest total that a row can have.
      additionalProperties: false
    ClassWeights:
      oneOf:
      - $ref: '#/components/schemas/Balanced'
      - type: object
        additionalProperties:
          type: number
          format: double
        propertyNames:
          type: string
      description: '`"balanced"`, or a weight for each label. A label that is left out has weight 1.'
    ColumnDrift:
      type: object
      required:
      - name
      - psi
      - missing
      - unseen
      - below_range
      - above_range
      - bins
      properties:
        name:
          type: string
        psi:
          type:
          - number
          - 'null'
          format: double
          description: Null without rows, or without a reference.
        missing:
          type: integer
          format: int64
          description: Rows without a value.
          minimum: 0
        unseen:
          type: integer
          format: int64
          description: Rows with a category that training never saw.
          minimum: 0
        below_range:
          type: integer
          format: int64
          description: Rows with a number below all that training saw.
          minimum: 0
        above_range:
          type: integer
          format: int64
          minimum: 0
        bins:
          type: array
          items:
            $ref: '#/components/schemas/DriftBin'
    ColumnLabel:
      type: object
      description: The words for one column. They change no score. Each text is one line of at most 200 characters.
      properties:
        text:
          type:
          - string
          - 'null'
          description: What the column is called, such as "Months since the last inquiry".
        unit:
          type:
          - string
          - 'null'
          description: What its numbers count, such as "months".
        reason:
          type:
          - string
          - 'null'
          description: |-
            The wording of its reason, such as "Too many recent inquiries". A row whose value is blank, special or unknown
            gets a statement of that instead.
        reason_code:
          type:
          - string
          - 'null'
          description: The code of its reason, which no other column may have.
        reason_for:
          type:
          - string
          - 'null'
          description: 'The outcome that those two speak for: the positive class, or else "higher", by default.'
        levels:
          type: object
          description: A text for each level, or for the 0 and the 1 of a flag.
          additionalProperties:
            type: string
          propertyNames:
            type: string
        special_values:
          type: object
          description: 'A text for each special value, such as `{"-7": "No inquiry on file"}`.'
          additionalProperties:
            type: string
          propertyNames:
            type: string
      additionalProperties: false
    ColumnProfile:
      type: object
      required:
      - name
      - type
      - missing
      - constant
      properties:
        name:
          type: string
        type:
          $ref: '#/components/schemas/ColumnType'
        missing:
          type: integer
          description: Rows without a value.
          minimum: 0
        constant:
          type: boolean
          description: Whether every row holds the same, so that nothing can be learned from the column.
        identifier:
          type: boolean
          description: Whether it is a saved index, or its numbers seem to name the rows. Trained on only when asked for.
        min:
          description: A number, or a date.
        max: {}
        levels:
          type:
          - integer
          - 'null'
          description: Distinct values of a category or text column.
          minimum: 0
        commonest:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/LevelCount'
        decimal:
          oneOf:
          - $ref: '#/components/schemas/DecimalMark'
            description: Stated where it is a comma.
          - type: 'null'
        unit:
          type:
          - string
          - 'null'
        dates:
          oneOf:
          - $ref: '#/components/schemas/DateOrder'
          - type: 'null'
    ColumnType:
      type: string
      description: What a column holds.
      enum:
      - number
      - category
      - text
      - date
      - datetime
    Conflict:
      type: object
      description: |-
        Rows that no hyperplane over these inputs gets all right (Lemma 1 of the CPNet paper).

        To check: multiply each row's values by its coefficient, and add them up by label. Both labels
        give the same sums, and their coefficients add up to the same, so their averages are the same.
      required:
      - inputs
      - rows
      properties:
        inputs:
          type: array
          items:
            type: string
          description: |-
            A number column's name, or a statement that counts 1 or 0. Of more than 1,000, those that are 0 in all of the
            rows are left out.
        rows:
          type: array
          items:
            $ref: '#/components/schemas/ConflictRow'
    ConflictRow:
      type: object
      required:
      - row
      - label
      - coefficient
      - values
      properties:
        row:
          type: integer
          minimum: 0
        label:
          type: string
        coefficient:
          type: string
          description: A whole number, as text because it can be too long for a double.
        values:
          type: array
          items:
            type: number
            format: double
          description: One for each input, with the stand-in where a number is missing.
    Costs:
      type: object
      description: What each kind of error costs. Only their ratio counts.
      required:
      - false_positive
      - false_negative
      properties:
        false_positive:
          type: number
          format: double
        false_negative:
          type: number
          format: double
      additionalProperties: false
    CutoffAim:
      oneOf:
      - type: object
        required:
        - min_sensitivity
        properties:
          min_sensitivity:
            type: number
            format: double
      - type: object
        required:
        - min_specificity
        properties:
          min_specificity:
            type: number
            format: double
      - type: object
        required:
        - max_positive_rate
        properties:
          max_positive_rate:
            type: number
            format: double
      - type: object
        required:
        - min_probability
        properties:
          min_probability:
            type: number
            format: double
      - type: object
        required:
        - costs
        properties:
          costs:
            $ref: '#/components/schemas/Costs'
      - type: object
        description: The least risky score that is flagged.
        required:
        - score
        properties:
          score:
            type: number
            format: double
            description: The least risky score that is flagged.
      description: What the cut-off was placed by.
    Dataset:
      allOf:
      - $ref: '#/components/schemas/DatasetSummary'
      - type: object
        required:
        - id
        - created_at
        properties:
          id:
            $ref: '#/components/schemas/DatasetId'
          created_at:
            type: string
            format: date-time
    DatasetId:
      type: string
      format: uuid
    DatasetSummary:
      type: object
      required:
      - tags
      - rows
      - columns
      - warnings
      - dialect
      - sha256
      properties:
        name:
          type:
          - string
          - 'null'
        tags:
          type: object
          additionalProperties:
            type: string
          propertyNames:
            type: string
        rows:
          type: integer
          minimum: 0
        columns:
          type: array
          items:
            $ref: '#/components/schemas/ColumnProfile'
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
        dialect:
          $ref: '#/components/schemas/Dialect'
        sha256:
          type: string
          description: The hash of the file as it was uploaded.
    DateOrder:
      type: string
      description: How to read a date like 01/02/2024.
      enum:
      - dmy
      - mdy
    DecimalMark:
      type: string
      description: What parts a number's whole from its fraction.
      enum:
      - point
      - comma
    Decision:
      type: object
      description: Where the cut-off goes. Give one of these. It needs two classes, or task `survival` and a `horizon`.
      properties:
        min_sensitivity:
          type:
          - number
          - 'null'
          format: double
          description: Flag as few rows as find this share of the positive ones.
          maximum: 1
          minimum: 0
        min_specificity:
          type:
          - number
          - 'null'
          format: double
          description: Flag as many rows as leave this share of the negative ones clear.
          maximum: 1
          minimum: 0
        max_positive_rate:
          type:
          - number
          - 'null'
          format: double
          description: Flag at most this share of all rows.
          maximum: 1
          minimum: 0
        min_probability:
          type:
          - number
          - 'null'
          format: double
          description: Flag the rows whose printed risk is this or more.
          maximum: 1
          minimum: 0
        costs:
          oneOf:
          - $ref: '#/components/schemas/Costs'
          - type: 'null'
        score:
          type:
          - number
          - 'null'
          format: double
          description: 'Flag this score and all riskier ones: the higher ones, or with `scaling` the lower ones.'
        horizon:
          type:
          - number
          - 'null'
          format: double
          description: 'survival: the horizon that the decision is about. A row is positive if it has its event by then.'
      additionalProperties: false
    Definition:
      type: object
      description: Everything that predict and the rule text need.
      required:
      - format_version
      - target_column
      - target
      - features
      - rule
      properties:
        format_version:
          type: integer
          format: int32
          minimum: 0
        target_column:
          type: string
        target:
          $ref: '#/components/schemas/Target'
        target_special_values:
          type: array
          items:
            type: number
            format: double
          description: Codes in the target that are no outcomes. Training and every figure leave their rows out.
        features:
          type: array
          items:
            $ref: '#/components/schemas/Feature'
        rule:
          $ref: '#/components/schemas/Rule'
        basis:
          $ref: '#/components/schemas/Basis'
        aim:
          oneOf:
          - $ref: '#/components/schemas/CutoffAim'
            description: If the job had a `decision`.
          - type: 'null'
        is_cut_on_other_rows:
          type: boolean
          description: |-
            Whether `adjust` placed the cut-off by rows other than the training rows. A hyperplane's two chances and their
            counts are then of those rows too.
        unknown:
          oneOf:
          - $ref: '#/components/schemas/UnknownPolicy'
            description: A model of version 0.2.0 or earlier has none, nor has an edited one unless it refuses.
          - type: 'null'
        drift_range:
          type:
          - array
          - 'null'
          items:
            type: number
            format: double
          description: |-
            The range of scores in which drift is counted, if it is not the card's own. A card of format 1, or an adjusted
            one, may have a wider one, on which its stored counts rest.
        labels:
          type: object
          description: The words for its columns and its target.
          additionalProperties:
            $ref: '#/components/schemas/ColumnLabel'
          propertyNames:
            type: string
        grades:
          type: array
          items:
            $ref: '#/components/schemas/Grade'
          description: By rising risk.
        recalibrated:
          oneOf:
          - $ref: '#/components/schemas/Recalibration'
            description: If `adjust` fitted its risks to another table. Its counts are still those of training.
          - type: 'null'
      additionalProperties: false
    Dialect:
      type: object
      description: How a file was read.
      required:
      - format
      - header
      properties:
        format:
          $ref: '#/components/schemas/FileFormat'
        delimiter:
          type:
          - string
          - 'null'
        header:
          type: boolean
        encoding:
          type:
          - string
          - 'null'
        skipped_rows:
          type: integer
          description: The lines above the table, as `skip_rows` would count them.
          minimum: 0
        sheet:
          type:
          - string
          - 'null'
    Difference:
      type: object
      description: This model's figure, less the other's.
      required:
      - value
      properties:
        value:
          type: number
          format: double
        interval:
          type:
          - array
          - 'null'
          items:
            type: number
            format: double
          description: The paired 95% interval. If it holds 0, these rows do not tell the two models apart.
    Differences:
      type: object
      properties:
        score_auc:
          oneOf:
          - $ref: '#/components/schemas/Difference'
            description: With two classes, by DeLong's method.
          - type: 'null'
        accuracy:
          oneOf:
          - $ref: '#/components/schemas/Difference'
          - type: 'null'
        log_loss:
          oneOf:
          - $ref: '#/components/schemas/Difference'
          - type: 'null'
        brier:
          oneOf:
          - $ref: '#/components/schemas/Difference'
          - type: 'null'
        mae:
          oneOf:
          - $ref: '#/components/schemas/Difference'
            description: For an amount.
          - type: 'null'
        mse:
          oneOf:
          - $ref: '#/components/schemas/Difference'
            description: 'For an amount: of the mean squared error.'
          - type: 'null'
        concordance:
          oneOf:
          - $ref: '#/components/schemas/Difference'
            description: For a time to an event.
          - type: 'null'
        deviance:
          oneOf:
          - $ref: '#/components/schemas/Difference'
            description: 'For a rate: of the Poisson deviance, for each unit of exposure.'
          - type: 'null'
    Direction:
      type: string
      enum:
      - increasing
      - decreasing
    Drift:
      type: object
      required:
      - model_id
      - rows
      - reference
      - score_psi
      - score_bins
      - columns
      - days
      - warnings
      properties:
        model_id:
          $ref: '#/components/schemas/ModelId'
        dataset_id:
          oneOf:
          - $ref: '#/components/schemas/DatasetId'
            description: The table that is judged. Without it, these are the rows that predict scored from `from` to `to`.
          - type: 'null'
        from:
          type:
          - string
          - 'null'
        to:
          type:
          - string
          - 'null'
        rows:
          type: integer
          format: int64
          minimum: 0
        reference:
          oneOf:
          - $ref: '#/components/schemas/DriftReference'
          - type: 'null'
        score_psi:
          type:
          - number
          - 'null'
          format: double
          description: |-
            The PSI of the score or the amount, or with more than two classes, of the label. Null without rows or a
            reference.
        score_bins:
          type: array
          items:
            $ref: '#/components/schemas/DriftBin'
        columns:
          type: array
          items:
            $ref: '#/components/schemas/ColumnDrift'
          description: The columns that the model uses.
        days:
          type: array
          items:
            $ref: '#/components/schemas/DriftDay'
          description: The days of the period on which a row was scored.
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
    DriftBin:
      type: object
      required:
      - text
      - rows
      properties:
        text:
          type: string
        rows:
          type: integer
          format: int64
          minimum: 0
        share:
          type:
          - number
          - 'null'
          format: double
          description: Null without rows.
        reference_share:
          type:
          - number
          - 'null'
          format: double
          description: Null without a reference.
    DriftDay:
      type: object
      required:
      - day
      - rows
      - score_psi
      properties:
        day:
          type: string
        rows:
          type: integer
          format: int64
          minimum: 0
        score_psi:
          type:
          - number
          - 'null'
          format: double
    DriftReference:
      type: object
      description: The rows that others are compared with.
      required:
      - dataset_id
      - rows
      properties:
        dataset_id:
          $ref: '#/components/schemas/DatasetId'
          description: The dataset may have been deleted since.
        rows:
          type: integer
          format: int64
          minimum: 0
    DriftRequest:
      type: object
      required:
      - dataset_id
      properties:
        dataset_id:
          type: string
          format: uuid
          description: A dataset with the model's columns. It needs no target.
      additionalProperties: false
    Engine:
      type: string
      description: 'cpnet, hyperplane: the solver.'
      enum:
      - auto
      - milp
    ErrorCode:
      type: string
      description: Why something failed, for programs. A code keeps its meaning, and a later release may add more.
      enum:
      - malformed_request
      - unauthorized
      - forbidden
      - foreign_origin
      - foreign_host
      - not_found
      - method_not_allowed
      - request_timeout
      - in_use
      - no_earlier_model
      - precondition_failed
      - body_too_large
      - unsupported_encoding
      - unknown_field
      - invalid_parameter
      - idempotency_key_reused
      - unknown_dataset
      - unknown_model
      - unsupported_format
      - damaged_file
      - bad_encoding
      - malformed_csv
      - malformed_json
      - ragged_line
      - empty_table
      - too_many_rows
      - too_many_columns
      - cell_too_long
      - duplicate_column
      - absent_column
      - invalid_row
      - not_a_number
      - not_a_date
      - ambiguous_number
      - ambiguous_date
      - unknown_value
      - unknown_column
      - unknown_class
      - one_class
      - too_many_classes
      - no_usable_column
      - job_too_large
      - solver_failed
      - interrupted
      - invalid_model
      - unsupported_format_version
      - export_too_large
      - queue_full
      - too_many_requests
      - not_ready
      - disk_full
      - internal_error
    EvaluateRequest:
      type: object
      required:
      - dataset_id
      properties:
        dataset_id:
          type: string
          format: uuid
          description: A dataset with the model's columns. Without its target, it gets the figures that need none.
        group_by:
          type:
          - string
          - 'null'
          description: A column with at most 200 values, each of which gets figures of its own.
        against:
          type:
          - string
          - 'null'
          description: The id or alias of another model with the same task and classes, to compare on the same rows.
      additionalProperties: false
    Evaluated:
      allOf:
      - $ref: '#/components/schemas/Score'
      - type: object
        required:
        - method
        properties:
          method:
            $ref: '#/components/schemas/EvaluationMethod'
          folds:
            type: array
            items:
              $ref: '#/components/schemas/Fold'
            description: Each fold's own figures.
          chosen_columns:
            type: array
            items:
              $ref: '#/components/schemas/ChosenColumn'
            description: 'With folds: the columns that their models use, from the most often chosen.'
      description: The figures on rows that the model had not seen.
    EvaluationMethod:
      type: string
      enum:
      - folds
      - holdout
      - dataset
    EvaluationRequest:
      type: object
      description: |-
        How to measure the model on rows that it has not seen. Give one of `folds`, `holdout` and `dataset_id`, or
        `bootstrap`, or both.
      properties:
        folds:
          type:
          - integer
          - 'null'
          description: Stratified cross-validation. The model itself is trained on all rows.
          maximum: 20
          minimum: 2
        holdout:
          type:
          - number
          - 'null'
          format: double
          description: The share of the rows to keep out of training.
          exclusiveMaximum: 1
          exclusiveMinimum: 0
        dataset_id:
          type:
          - string
          - 'null'
          format: uuid
          description: Another dataset with the same columns.
        bootstrap:
          type:
          - integer
          - 'null'
          description: Repeats the whole training on so many resamples of the training rows.
          maximum: 2000
          minimum: 10
        repeats:
          type:
          - integer
          - 'null'
          description: 'With folds: how often the rows are dealt anew.'
          maximum: 10
          minimum: 1
        group_column:
          type:
          - string
          - 'null'
          description: Rows with the same value here, such as one patient's, are never parted.
        time_column:
          type:
          - string
          - 'null'
          description: A date or number column. Rows are tested only by models that were trained on earlier ones.
      additionalProperties: false
    Event:
      allOf:
      - $ref: '#/components/schemas/Progress'
      - type: object
        required:
        - seq
        properties:
          seq:
            type: integer
            format: int64
            description: Rises with each event of a job, also when the job runs again after a crash.
    Evidence:
      type: object
      required:
      - given_up_rows
      properties:
        given_up_rows:
          type: array
          items:
            type: integer
            minimum: 0
          description: The training rows that the model gets wrong. The dataset's first row is 1.
        conflict:
          oneOf:
          - $ref: '#/components/schemas/Conflict'
            description: Absent if the model makes no error, or if no conflict turned up in time.
          - type: 'null'
    Exposure:
      type: object
      description: The columns that give each row's time at risk. Only training and the figures read them.
      required:
      - column
      properties:
        column:
          type: string
          description: A number or a duration. With `start_column`, it is the date on which the time ends.
        start_column:
          type:
          - string
          - 'null'
        is_in_days:
          type: boolean
          description: Whether it comes from durations or dates, which count in days. Plain numbers have no known unit.
      additionalProperties: false
    Feature:
      type: object
      description: A column that the rule uses, as training saw it.
      required:
      - field
      - had_missing
      properties:
        field:
          $ref: '#/components/schemas/Field'
        range:
          type:
          - array
          - 'null'
          items:
            type: number
            format: double
          description: The least and the greatest training value of a number, special values aside.
        had_missing:
          type: boolean
        had_few_missing:
          type: boolean
          description: Whether it had blanks, but fewer than 10. A model of version 0.2.0 or earlier does not tell.
        had_fractions:
          type: boolean
          description: Whether a column that runs from 0 to 1 had values between the two, and so is no flag.
        unseen_specials:
          type: array
          items:
            type: number
            format: double
          description: The special values that were declared, but that no training row had.
        rare_specials:
          type: array
          items:
            type: number
            format: double
          description: The special values that some training rows had, but fewer than 10.
      additionalProperties: false
    Field:
      type: object
      required:
      - name
      - type
      properties:
        name:
          type: string
        type:
          $ref: '#/components/schemas/ColumnType'
        levels:
          type: array
          items:
            type: string
          description: The values of a category or text column, sorted.
        missing_words:
          type:
          - array
          - 'null'
          items:
            type: string
          description: The spellings of a missing value that the upload named in place of the usual ones.
        also_missing:
          type: array
          items:
            type: string
          description: Further spellings of a missing value that the upload named.
        decimal:
          $ref: '#/components/schemas/DecimalMark'
        has_thousands:
          type: boolean
          description: Whether the file separated thousands, with the other of point and comma.
        unit:
          type:
          - string
          - 'null'
          description: The currency or percent sign that the numbers carried, or `s` or `d` for durations. 15% is held as 0.15.
        has_limits:
          type: boolean
          description: Whether the file had readings past a detection limit, such as `>900`.
        ticks_per_second:
          type:
          - integer
          - 'null'
          format: int32
          description: 'For a duration, which is held in seconds: how finely the file counted.'
          minimum: 0
        float_decimals:
          type:
          - integer
          - 'null'
          format: int32
          description: 'If the file held 4-byte floats: a value within their error of a number with so many decimals is that number.'
          minimum: 0
        date_order:
          oneOf:
          - $ref: '#/components/schemas/DateOrder'
          - type: 'null'
        shares_name:
          type: boolean
          description: Whether a later column of the file had the same name.
        spellings:
          type: array
          items:
            type: string
          description: How the file wrote the numbers of a column with few of them, which may become class labels.
        special_values:
          type: array
          items:
            type: number
            format: double
          description: Numbers that are codes and no amounts, rising. A job names them.
        ranks:
          type: array
          items:
            type: integer
            minimum: 0
          description: 'For a category that a job gave an order: each level''s place in it, from 0.'
      additionalProperties: false
    File:
      type: string
      format: binary
      description: A table in any format that the server reads.
    FileForm:
      type: object
      required:
      - file
      properties:
        file:
          type: string
          format: binary
    FileFormat:
      type: string
      enum:
      - csv
      - json
      - parquet
      - xlsx
      - arrow
      - xls
      - ods
    Fold:
      allOf:
      - $ref: '#/components/schemas/Score'
      - type: object
        required:
        - repeat
        - fold
        - terms
        properties:
          repeat:
            type: integer
            minimum: 0
          fold:
            type: integer
            minimum: 0
          terms:
            type: integer
            minimum: 0
      description: The model that was trained without one fold, on that fold.
    Grade:
      type: object
      description: A row has the first grade whose limit its printed risk does not pass. The last grade needs no limit.
      required:
      - name
      properties:
        name:
          type: string
        max_probability:
          type:
          - number
          - 'null'
          format: double
          description: The greatest probability of the positive class, or of the event.
          maximum: 1
          minimum: 0
        max_rate:
          type:
          - number
          - 'null'
          format: double
          description: 'For task `rate`: the greatest rate.'
          minimum: 0
        horizon:
          type:
          - number
          - 'null'
          format: double
          description: 'For task `survival`: the horizon by which the risk is graded, the same for all grades. The last by default.'
      additionalProperties: false
    GradeRule:
      type: object
      required:
      - name
      properties:
        name:
          type: string
        scores:
          type:
          - array
          - 'null'
          items:
            type: integer
            format: int64
          description: Its lowest and its highest score. Null if no score has it.
    GroupEvaluation:
      allOf:
      - $ref: '#/components/schemas/Score'
        description: On its rows that have a target. If none has, they are the figures that need none.
      - type: object
        required:
        - group
        - scored_rows
        properties:
          group:
            description: Null for the rows without one.
          scored_rows:
            type: integer
            description: All its rows, also those without a target, such as declined applicants. The fields below count them all.
            minimum: 0
          cleared_rate:
            type:
            - number
            - 'null'
            format: double
            description: 'If the model has a cut-off: the share of its rows that are not flagged.'
          adverse_impact_ratio:
            type:
            - number
            - 'null'
            format: double
            description: That share, over the highest among the groups. Below 0.8 it fails the four-fifths rule.
          adverse_impact_ratio_interval:
            type:
            - array
            - 'null'
            items:
              type: number
              format: double
            description: Katz's 95% interval, against the group with the highest share.
    Growth:
      type: string
      description: 'cpnet: how the next neuron is chosen.'
      enum:
      - refit
      - paper
      - exact
    Health:
      type: object
      required:
      - status
      properties:
        status:
          type: string
    HeldOutPrediction:
      type: object
      description: |-
        A regression or a rate has `actual_value` and `value` in place of the labels and the probabilities. A time to an
        event has `event`, `duration` and `risks`.
      required:
      - row
      - repeat
      - fold
      properties:
        row:
          type: integer
          description: The dataset's first row is 1.
          minimum: 0
        repeat:
          type: integer
          minimum: 0
        fold:
          type: integer
          minimum: 0
        actual_label:
          type:
          - string
          - 'null'
        label:
          type:
          - string
          - 'null'
        score:
          type:
          - number
          - 'null'
          format: double
          description: On the card of its own fold.
        probabilities:
          type:
          - object
          - 'null'
          additionalProperties:
            type: number
            format: double
          propertyNames:
            type: string
        actual_value:
          type:
          - number
          - 'null'
          format: double
        value:
          type:
          - number
          - 'null'
          format: double
          description: A rate is for one unit of exposure.
        event:
          type:
          - boolean
          - 'null'
        duration:
          type:
          - number
          - 'null'
          format: double
        risks:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/HorizonRisk'
    HorizonCutoff:
      type: object
      description: A row is flagged if its total is `score` or more. The decision was about the risk by `horizon`.
      required:
      - score
      - horizon
      properties:
        score:
          type: integer
          format: int64
        horizon:
          type: number
          format: double
      additionalProperties: false
    HorizonRisk:
      type: object
      description: The risk of the event by one time.
      required:
      - horizon
      - probability
      properties:
        horizon:
          type: number
          format: double
          description: In the unit of the duration.
        probability:
          type: number
          format: double
          description: That the event happens by then.
    Hypercube:
      type: object
      required:
      - class
      - sides
      - rows
      - counts
      properties:
        class:
          type: integer
          minimum: 0
        sides:
          type: array
          items:
            $ref: '#/components/schemas/Side'
          description: In the order of the axes. An axis without one is unlimited.
        rows:
          type: integer
          description: The training rows in the box.
          minimum: 0
        counts:
          type: array
          items:
            type: number
            format: double
          description: Each class's share of them, in rows, by their weights if they have any.
      additionalProperties: false
    HyperplaneRule:
      type: object
      required:
      - terms
      - threshold
      - risk_below
      - risk_above
      properties:
        terms:
          type: array
          items:
            $ref: '#/components/schemas/TermRule'
        threshold:
          type: number
          format: double
          description: The least sum that predicts the positive class.
        risk_below:
          $ref: '#/components/schemas/Risk'
        risk_above:
          $ref: '#/components/schemas/Risk'
    InferenceError:
      type: object
      required:
      - error
      properties:
        error:
          type: string
    InferenceReply:
      type: object
      required:
      - model_name
      - model_version
      - id
      - parameters
      - outputs
      properties:
        model_name:
          type: string
        model_version:
          $ref: '#/components/schemas/ModelId'
          description: The id of the model that answered.
        id:
          type: string
        parameters:
          $ref: '#/components/schemas/ReplyParameters'
        outputs:
          type: array
          items:
            $ref: '#/components/schemas/OutputTensor'
    InferenceRequest:
      type: object
      description: Clients add fields of their own, so unknown ones are passed over here.
      required:
      - inputs
      properties:
        id:
          type:
          - string
          - 'null'
        inputs:
          type: array
          items:
            $ref: '#/components/schemas/InputTensor'
        outputs:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/RequestedOutput'
          description: '`label`, `probabilities`, or by default both.'
        parameters:
          oneOf:
          - $ref: '#/components/schemas/TensorParameters'
          - type: 'null'
    Input:
      oneOf:
      - type: object
        description: The number, or `fill` where it is missing.
        required:
        - feature
        - fill
        - type
        properties:
          feature:
            type: integer
            minimum: 0
          fill:
            type: number
            format: double
          type:
            type: string
            enum:
            - number
      - type: object
        description: 1 for this level of a category, and 0 for its other levels.
        required:
        - feature
        - level
        - type
        properties:
          feature:
            type: integer
            minimum: 0
          level:
            type: integer
            minimum: 0
          if_new:
            type: number
            format: double
            description: The stand-in for a level that training never saw.
          if_missing:
            type: number
            format: double
            description: The stand-in for a missing value.
          type:
            type: string
            enum:
            - level
      - type: object
        description: 1 where the value is missing, else 0.
        required:
        - feature
        - type
        properties:
          feature:
            type: integer
            minimum: 0
          type:
            type: string
            enum:
            - missing
    InputTensor:
      type: object
      required:
      - name
      - shape
      - datatype
      properties:
        name:
          type: string
        shape:
          type: array
          items:
            type: integer
            minimum: 0
        datatype:
          type: string
          description: BOOL, BYTES, FP16, BF16, FP32, FP64, or INT or UINT with 8, 16, 32 or 64.
        data:
          type:
          - array
          - 'null'
          items: {}
        parameters:
          oneOf:
          - $ref: '#/components/schemas/TensorParameters'
          - type: 'null'
    Job:
      type: object
      required:
      - id
      - status
      - warnings
      - dataset_id
      - target
      - algorithm
      - request
      - attempts
      - created_at
      properties:
        id:
          $ref: '#/components/schemas/JobId'
        name:
          type:
          - string
          - 'null'
        tags:
          type: object
          additionalProperties:
            type: string
          propertyNames:
            type: string
        status:
          $ref: '#/components/schemas/JobStatus'
        stop_reason:
          oneOf:
          - $ref: '#/components/schemas/StopReason'
          - type: 'null'
        outcome:
          oneOf:
          - $ref: '#/components/schemas/JobOutcome'
            description: Null until the job has ended.
          - type: 'null'
        model_id:
          oneOf:
          - $ref: '#/components/schemas/ModelId'
            description: Set once the job has a model, which a cancelled job may have too.
          - type: 'null'
        error:
          oneOf:
          - $ref: '#/components/schemas/JobError'
          - type: 'null'
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
        progress:
          oneOf:
          - $ref: '#/components/schemas/Progress'
            description: While it runs, the present search. Once it has ended, the last search behind the model.
          - type: 'null'
        metrics:
          oneOf:
          - $ref: '#/components/schemas/Metrics'
          - type: 'null'
        promotion:
          oneOf:
          - $ref: '#/components/schemas/Promotion'
            description: If the request has `promote`, once the job has ended.
          - type: 'null'
        processor_s:
          type:
          - number
          - 'null'
          format: double
          description: The processor time that training took, over all cores. Set once the job has a model, on Linux.
        dataset_id:
          type: string
          format: uuid
        target:
          type: string
        algorithm:
          $ref: '#/components/schemas/Algorithm'
        request:
          $ref: '#/components/schemas/JobRequest'
        attempts:
          type: integer
          format: int64
          description: How often it has started. A job whose worker stops, dies or falls silent runs again.
        created_at:
          type: string
          format: date-time
        started_at:
          type:
          - string
          - 'null'
          format: date-time
        finished_at:
          type:
          - string
          - 'null'
          format: date-time
    JobError:
      type: object
      description: Why some work was not done. The detail names the cause and the way out.
      required:
      - code
      - detail
      properties:
        code:
          $ref: '#/components/schemas/ErrorCode'
        detail:
          type: string
    JobId:
      type: string
      format: uuid
    JobOutcome:
      type: string
      description: What came of a job. Only `usable` needs no look by a person.
      enum:
      - usable
      - cut_short
      - uninformative
      - no_model
    JobRequest:
      type: object
      required:
      - dataset_id
      - target
      properties:
        dataset_id:
          type:
          - string
          - 'null'
          format: uuid
          description: The table to train on. A job needs it, and it is null for a model that was trained outside a server.
        target:
          type: string
          description: The column to predict.
        algorithm:
          oneOf:
          - $ref: '#/components/schemas/Algorithm'
          - type: 'null'
        params:
          oneOf:
          - $ref: '#/components/schemas/Params'
          - type: 'null'
        features:
          type:
          - array
          - 'null'
          items:
            type: string
          description: 'The only columns to learn from. By default: all but identifiers, free text and constants.'
        exclude:
          type:
          - array
          - 'null'
          items:
            type: string
          description: Columns not to learn from.
        positive_class:
          type:
          - string
          - 'null'
          description: |-
            With two classes, the one that points count toward. By default yes, true or the greater number. Other
            labels need it for `decision`, `scaling`, `monotone`, `grades`, a worded reason and the riskiest `unknown`, and
            else take the rarer class.
            For task `survival`, the label of the event. All other labels then count as censored.
        weight_column:
          type:
          - string
          - 'null'
          description: A number column that weights the rows.
        weight_kind:
          oneOf:
          - $ref: '#/components/schemas/WeightKind'
            description: Whole weights other than 0 and 1 need it. Others are `sampling`.
          - type: 'null'
        class_weights:
          oneOf:
          - $ref: '#/components/schemas/ClassWeights'
          - type: 'null'
        time_limit_s:
          type:
          - number
          - 'null'
          format: double
          description: For the whole job once it runs. 60 by default.
          maximum: 604800
          exclusiveMinimum: 0
        seed:
          type:
          - integer
          - 'null'
          format: int64
          minimum: 0
        evaluation:
          oneOf:
          - $ref: '#/components/schemas/EvaluationRequest'
          - type: 'null'
        task:
          oneOf:
          - $ref: '#/components/schemas/Task'
          - type: 'null'
        duration_column:
          type:
          - string
          - 'null'
          description: 'survival: a number or a duration, which says how long each row was followed.'
        exposure_column:
          type:
          - string
          - 'null'
          description: 'rate: a number or a duration, which says how long each row was at risk. Without any, each row is one unit.'
        start_column:
          type:
          - string
          - 'null'
          description: 'survival, rate: with `end_column`, two date columns. The days between them are the duration or the exposure.'
        end_column:
          type:
          - string
          - 'null'
        horizons:
          type:
          - array
          - 'null'
          items:
            type: number
            format: double
          description: 'survival: the times by which to give the risk, in the duration''s unit. By default up to three round ones.'
          maxItems: 8
        special_values:
          oneOf:
          - $ref: '#/components/schemas/SpecialValues'
          - type: 'null'
        ordered:
          type:
          - object
          - 'null'
          description: 'cpnet, additive: for a category, all its levels from the lowest. It is then cut like a number.'
          additionalProperties:
            type: array
            items:
              type: string
          propertyNames:
            type: string
        bins:
          type:
          - object
          - 'null'
          description: |-
            additive: for a column, your own ranges. Give the start of each but the lowest, or groups of levels. These
            columns appear in the model, and the others are chosen as usual. With growth `exact` they are a column's candidates.
          additionalProperties:
            type: array
            items:
              $ref: '#/components/schemas/BinEntry'
          propertyNames:
            type: string
        unknown:
          oneOf:
          - $ref: '#/components/schemas/UnknownPolicy'
          - type: 'null'
        decision:
          oneOf:
          - $ref: '#/components/schemas/Decision'
          - type: 'null'
        scaling:
          oneOf:
          - $ref: '#/components/schemas/Scaling'
          - type: 'null'
        labels:
          type:
          - object
          - 'null'
          description: 'By column: the words that the card and the reasons use for it.'
          additionalProperties:
            $ref: '#/components/schemas/ColumnLabel'
          propertyNames:
            type: string
        grades:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Grade'
          description: 'cpnet, additive: names for bands of the risk or the rate, from the lowest.'
          maxItems: 50
        promote:
          oneOf:
          - $ref: '#/components/schemas/PromoteRequest'
          - type: 'null'
        refit:
          type:
          - string
          - 'null'
          description: |-
            A card's id or alias. Its ranges are kept, and all else is fitted on this dataset. Settings that are left out
            are taken from it.
        characteristics:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Characteristic'
          description: |-
            With `refit`: an edited table, which takes the place of that card's. It has the form of
            `definition.rule.card.characteristics`, and needs no points.
        name:
          type:
          - string
          - 'null'
          description: For the job and its model. It need not be unique.
          maxLength: 200
        tags:
          type:
          - object
          - 'null'
          description: 'For the job and its model: up to 32, with no colon in a key.'
          additionalProperties:
            type: string
          propertyNames:
            type: string
      additionalProperties: false
    JobStatus:
      type: string
      enum:
      - queued
      - running
      - succeeded
      - failed
      - cancelled
    JsonExport:
      oneOf:
      - $ref: '#/components/schemas/Model'
      - $ref: '#/components/schemas/Network'
    LevelCount:
      type: object
      required:
      - value
      - rows
      properties:
        value:
          type: string
        rows:
          type: integer
          minimum: 0
    LineFigures:
      type: object
      description: One range, set of levels or special value of a card.
      required:
      - columns
      - text
      - points
      - rows
      - observed
      properties:
        columns:
          type: array
          items:
            type: string
        text:
          type: string
        class:
          type:
          - string
          - 'null'
          description: 'Where each class has a card of its own: whose this is.'
        points:
          type: array
          items:
            type: number
            format: double
          description: As printed. A joint card has them for each class.
        rows:
          type: integer
          minimum: 0
        share:
          type:
          - number
          - 'null'
          format: double
          description: Their share of all rows' weight, if the rows have sampling weights.
        observed:
          type: array
          items:
            type: number
            format: double
          description: |-
            For each entry of `points`: the share of the rows that are of its class, their mean amount, their
            rate, or their Kaplan-Meier risk by the last horizon. It follows the rows' weights, and is empty without rows.
        expected:
          type:
          - number
          - 'null'
          format: double
          description: 'For a rate or a time to an event: what the model predicts in place of `observed`.'
    Linear:
      type: object
      description: Predicts the positive class when the terms add up to `threshold` or more.
      required:
      - terms
      - threshold
      - risk_below
      - risk_above
      properties:
        terms:
          type: array
          items:
            $ref: '#/components/schemas/WeightedInput'
        threshold:
          type: number
          format: double
        risk_below:
          $ref: '#/components/schemas/Risk'
        risk_above:
          $ref: '#/components/schemas/Risk'
      additionalProperties: false
    LossBounds:
      type: object
      description: |-
        The mean log-loss. For an amount it is the mean squared error, for a rate the Poisson deviance for each unit of
        exposure, and for a time to an event the mean log-loss of Cox's partial likelihood.
      required:
      - primal
      - dual
      properties:
        primal:
          type: number
          format: double
          description: |-
            An additive card's, by its printed risks or by the curve behind them, whichever is more. A network's, at its
            best scale and intercept.
        dual:
          type: number
          format: double
          description: Nothing within the search's scope has a lower one.
    Margin:
      type: object
      description: How far the interval reaches either way, for the predictions from `from` up to the next margin's.
      required:
      - from
      - below
      - above
      - rows
      properties:
        from:
          type: number
          format: double
        below:
          type: number
          format: double
        above:
          type: number
          format: double
        rows:
          type: integer
          description: The training rows with such a prediction.
          minimum: 0
      additionalProperties: false
    Metrics:
      type: object
      required:
      - train
      - by_size
      properties:
        train:
          $ref: '#/components/schemas/Score'
          description: On the training rows. These figures flatter the model.
        evaluation:
          oneOf:
          - $ref: '#/components/schemas/Evaluated'
            description: On rows that the model had not seen, if the job asked for that.
          - type: 'null'
        parent_evaluation:
          oneOf:
          - $ref: '#/components/schemas/Evaluated'
            description: 'For a refit without an `evaluation` of its own: that of the model whose training chose its ranges.'
          - type: 'null'
        bootstrap:
          oneOf:
          - $ref: '#/components/schemas/Bootstrap'
            description: If the job's `evaluation` asked for resamples.
          - type: 'null'
        by_size:
          type: array
          items:
            $ref: '#/components/schemas/SizePoint'
          description: The models on the way, by rising size.
        by_line:
          type: array
          items:
            $ref: '#/components/schemas/LineFigures'
          description: 'For a card: the training rows in each of its ranges.'
    Model:
      allOf:
      - $ref: '#/components/schemas/Origin'
      - type: object
        required:
        - id
        - algorithm
        - target
        - classes
        - features
        - size
        - created_at
        - definition
        properties:
          id:
            $ref: '#/components/schemas/ModelId'
          name:
            type:
            - string
            - 'null'
            description: The job's. An import may give another, and other tags.
          tags:
            type: object
            additionalProperties:
              type: string
            propertyNames:
              type: string
          algorithm:
            $ref: '#/components/schemas/Algorithm'
          target:
            type: string
          classes:
            type: array
            items:
              type: string
          positive_class:
            type:
            - string
            - 'null'
          features:
            type: array
            items:
              $ref: '#/components/schemas/UsedColumn'
            description: Only the columns that the model uses.
          size:
            $ref: '#/components/schemas/ModelSize'
          created_at:
            type: string
            format: date-time
          definition:
            $ref: '#/components/schemas/Definition'
          checksum:
            type: string
            description: Of the definition, the request, the figures, the proof and the warnings. An import that does not match it counts as edited.
    ModelEvaluation:
      allOf:
      - $ref: '#/components/schemas/Score'
      - type: object
        required:
        - model_id
        - dataset_id
        - is_training_data
        - classes
        - warnings
        properties:
          model_id:
            $ref: '#/components/schemas/ModelId'
          dataset_id:
            type: string
            format: uuid
          is_training_data:
            type: boolean
            description: If true, the model was trained on this very file, and these are training figures.
          classes:
            type: array
            items:
              type: string
          by_line:
            type: array
            items:
              $ref: '#/components/schemas/LineFigures'
            description: 'For a card: the rows in each of its ranges.'
          group_by:
            type:
            - string
            - 'null'
            description: The column that `groups` are of.
          groups:
            type:
            - array
            - 'null'
            items:
              $ref: '#/components/schemas/GroupEvaluation'
            description: With `group_by`, by rising value.
          against:
            oneOf:
            - $ref: '#/components/schemas/RivalEvaluation'
            - type: 'null'
          warnings:
            type: array
            items:
              $ref: '#/components/schemas/Warning'
            description: For example, that the dataset holds training rows, or that the risks are too low.
    ModelId:
      type: string
      format: uuid
    ModelMetadata:
      type: object
      required:
      - name
      - versions
      - platform
      - inputs
      - outputs
      - classes
      properties:
        name:
          type: string
        versions:
          type: array
          items:
            $ref: '#/components/schemas/ModelId'
          description: The id of the model that is described.
        platform:
          type: string
        inputs:
          type: array
          items:
            $ref: '#/components/schemas/TensorMetadata'
        outputs:
          type: array
          items:
            $ref: '#/components/schemas/TensorMetadata'
        classes:
          type: array
          items:
            type: string
          description: The order of the output `probabilities`.
        horizons:
          type: array
          items:
            type: number
            format: double
          description: The columns of the output `risks`.
    ModelReady:
      type: object
      required:
      - name
      - ready
      properties:
        name:
          type: string
        ready:
          type: boolean
    ModelSize:
      type: object
      required:
      - terms
      properties:
        terms:
          type: integer
          description: |-
            additive: the columns. cpnet: one for each column at each boundary, and for each level that stands out.
            A hyperplane or boxes: one for each coefficient and each side.
          minimum: 0
        ranges:
          type:
          - integer
          - 'null'
          description: A card's ranges and groups of levels. Special values, missing values and the unknown are not counted.
          minimum: 0
        neurons:
          type:
          - integer
          - 'null'
          description: A card's boundaries between ranges, and its groups of levels that stand out.
          minimum: 0
        boxes:
          type:
          - integer
          - 'null'
          minimum: 0
    NamedInput:
      type: object
      description: A number that is worked out from one column.
      required:
      - column
      - kind
      properties:
        column:
          type: string
        kind:
          type: string
          description: |-
            `number`: the value, or `fill` if missing. `days`, `seconds`: likewise, for a date counted from 1970.
            `equals`: 1 if it is `value`, else 0. `missing`: 1 if missing, else 0.
        fill:
          type:
          - number
          - 'null'
          format: double
        value:
          type:
          - string
          - 'null'
        if_missing:
          type:
          - number
          - 'null'
          format: double
          description: What `equals` counts for a missing value and for a new one, unless both are 0.
        if_new:
          type:
          - number
          - 'null'
          format: double
        decimals:
          type:
          - integer
          - 'null'
          format: int32
          description: 'For a column of 4-byte floats: round a value to so many decimals, if that moves it by at most 2^-24 of itself.'
          minimum: 0
    Network:
      type: object
      description: |-
        Work out `inputs` from a row, and pass them through `layers`. The label is the entry of `outputs`
        at the greatest value before the softmax, and the first of equals. For an amount or a rate, the last layer is `scale`,
        and its one output is the value. For a time to an event that layer gives the risk by each horizon in `outputs`.
      required:
      - inputs
      - layers
      - outputs
      - example
      properties:
        inputs:
          type: array
          items:
            $ref: '#/components/schemas/NamedInput'
        layers:
          type: array
          items:
            $ref: '#/components/schemas/NetworkLayer'
        outputs:
          type: array
          items:
            type: string
        example:
          $ref: '#/components/schemas/NetworkExample'
    NetworkExample:
      type: object
      description: One forward pass, to check another implementation against.
      required:
      - inputs
      - logits
      - softmax
      properties:
        inputs:
          type: array
          items:
            type: number
            format: double
        logits:
          type: array
          items:
            type: number
            format: double
        softmax:
          type: array
          items:
            type: number
            format: double
    NetworkLayer:
      type: object
      required:
      - type
      properties:
        type:
          type: string
          description: |-
            `dense`: activation(weights · x + biases). `max`: the greatest of each group. `softmax`.
            `scale`: multiplier · x / divisor.
        weights:
          type:
          - array
          - 'null'
          items:
            type: array
            items:
              type: number
              format: double
          description: A row for each output.
        biases:
          type:
          - array
          - 'null'
          items:
            type: number
            format: double
        activation:
          type:
          - string
          - 'null'
          description: '`identity`, `relu`, or `step`, which is 1 from zero up.'
        groups:
          type:
          - array
          - 'null'
          items:
            type: array
            items:
              type: integer
              minimum: 0
        multiplier:
          type:
          - number
          - 'null'
          format: double
        divisor:
          type:
          - number
          - 'null'
          format: double
    Objective:
      type: string
      description: 'cpnet: what the points minimise.'
      enum:
      - errors
      - log_loss
    Origin:
      type: object
      description: Where a model came from.
      required:
      - request
      - dataset_sha256
      - trained_by
      - warnings
      properties:
        job_id:
          oneOf:
          - $ref: '#/components/schemas/JobId'
          - type: 'null'
        parent_id:
          oneOf:
          - $ref: '#/components/schemas/ModelId'
            description: The model that this one was refitted, adjusted or edited from.
          - type: 'null'
        request:
          $ref: '#/components/schemas/JobRequest'
          description: As it was submitted. A refit's also has what it took from its parent, and an adjusted model's what was changed.
        dataset_sha256:
          type: string
          description: The hash of the file that the model was trained on.
        dataset_name:
          type:
          - string
          - 'null'
        ranges:
          oneOf:
          - $ref: '#/components/schemas/RangeOrigin'
            description: 'For a refit: where its ranges come from. One of version 0.2.0 does not tell.'
          - type: 'null'
        recalibrated_on:
          type:
          - string
          - 'null'
          description: The hash of the file to which its risks were last recalibrated.
        trained_by:
          type: string
          description: The version of hyperplain that trained it, whose defaults filled in the request.
        metrics:
          oneOf:
          - $ref: '#/components/schemas/Metrics'
            description: Null for a model that was edited after training, or adjusted where its training rows were not at hand.
          - type: 'null'
        proof:
          oneOf:
          - $ref: '#/components/schemas/Proof'
            description: Null for a model that was edited, trained by version 0.1.0, or adjusted so that training rows got other answers.
          - type: 'null'
        training_summary:
          oneOf:
          - $ref: '#/components/schemas/TrainingSummary'
            description: The training rows in figures, and the candidate columns. An edited model has none, nor one of version 0.2.0.
          - type: 'null'
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
        imported:
          type: boolean
          description: Whether the model was posted, not trained here. All else in its origin is then its sender's word.
    OutputTensor:
      type: object
      required:
      - name
      - datatype
      - shape
      properties:
        name:
          type: string
        datatype:
          type: string
        shape:
          type: array
          items:
            type: integer
            format: int64
        data:
          type:
          - array
          - 'null'
          items: {}
        parameters:
          oneOf:
          - $ref: '#/components/schemas/TensorParameters'
          - type: 'null'
    Page_Alias:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            type: object
            required:
            - name
            - model_id
            properties:
              name:
                type: string
              model_id:
                $ref: '#/components/schemas/ModelId'
              previous_model_id:
                oneOf:
                - $ref: '#/components/schemas/ModelId'
                  description: 'After a move, a rollback or a dry run: the model that it had before.'
                - type: 'null'
              history:
                type: array
                items:
                  $ref: '#/components/schemas/AliasMove'
                description: The latest moves, newest first. Lists leave it out.
              warnings:
                type: array
                items:
                  $ref: '#/components/schemas/Warning'
                description: 'After those: what its callers will find changed.'
        next:
          type:
          - integer
          - 'null'
          format: int64
          description: Pass it as `after` for the next page. Null on the last.
    Page_Dataset:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            allOf:
            - $ref: '#/components/schemas/DatasetSummary'
            - type: object
              required:
              - id
              - created_at
              properties:
                id:
                  $ref: '#/components/schemas/DatasetId'
                created_at:
                  type: string
                  format: date-time
        next:
          type:
          - integer
          - 'null'
          format: int64
          description: Pass it as `after` for the next page. Null on the last.
    Page_Event:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            allOf:
            - $ref: '#/components/schemas/Progress'
            - type: object
              required:
              - seq
              properties:
                seq:
                  type: integer
                  format: int64
                  description: Rises with each event of a job, also when the job runs again after a crash.
        next:
          type:
          - integer
          - 'null'
          format: int64
          description: Pass it as `after` for the next page. Null on the last.
    Page_HeldOutPrediction:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            type: object
            description: |-
              A regression or a rate has `actual_value` and `value` in place of the labels and the probabilities. A time to an
              event has `event`, `duration` and `risks`.
            required:
            - row
            - repeat
            - fold
            properties:
              row:
                type: integer
                description: The dataset's first row is 1.
                minimum: 0
              repeat:
                type: integer
                minimum: 0
              fold:
                type: integer
                minimum: 0
              actual_label:
                type:
                - string
                - 'null'
              label:
                type:
                - string
                - 'null'
              score:
                type:
                - number
                - 'null'
                format: double
                description: On the card of its own fold.
              probabilities:
                type:
                - object
                - 'null'
                additionalProperties:
                  type: number
                  format: double
                propertyNames:
                  type: string
              actual_value:
                type:
                - number
                - 'null'
                format: double
              value:
                type:
                - number
                - 'null'
                format: double
                description: A rate is for one unit of exposure.
              event:
                type:
                - boolean
                - 'null'
              duration:
                type:
                - number
                - 'null'
                format: double
              risks:
                type:
                - array
                - 'null'
                items:
                  $ref: '#/components/schemas/HorizonRisk'
        next:
          type:
          - integer
          - 'null'
          format: int64
          description: Pass it as `after` for the next page. Null on the last.
    Page_Job:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            type: object
            required:
            - id
            - status
            - warnings
            - dataset_id
            - target
            - algorithm
            - request
            - attempts
            - created_at
            properties:
              id:
                $ref: '#/components/schemas/JobId'
              name:
                type:
                - string
                - 'null'
              tags:
                type: object
                additionalProperties:
                  type: string
                propertyNames:
                  type: string
              status:
                $ref: '#/components/schemas/JobStatus'
              stop_reason:
                oneOf:
                - $ref: '#/components/schemas/StopReason'
                - type: 'null'
              outcome:
                oneOf:
                - $ref: '#/components/schemas/JobOutcome'
                  description: Null until the job has ended.
                - type: 'null'
              model_id:
                oneOf:
                - $ref: '#/components/schemas/ModelId'
                  description: Set once the job has a model, which a cancelled job may have too.
                - type: 'null'
              error:
                oneOf:
                - $ref: '#/components/schemas/JobError'
                - type: 'null'
              warnings:
                type: array
                items:
                  $ref: '#/components/schemas/Warning'
              progress:
                oneOf:
                - $ref: '#/components/schemas/Progress'
                  description: While it runs, the present search. Once it has ended, the last search behind the model.
                - type: 'null'
              metrics:
                oneOf:
                - $ref: '#/components/schemas/Metrics'
                - type: 'null'
              promotion:
                oneOf:
                - $ref: '#/components/schemas/Promotion'
                  description: If the request has `promote`, once the job has ended.
                - type: 'null'
              processor_s:
                type:
                - number
                - 'null'
                format: double
                description: The processor time that training took, over all cores. Set once the job has a model, on Linux.
              dataset_id:
                type: string
                format: uuid
              target:
                type: string
              algorithm:
                $ref: '#/components/schemas/Algorithm'
              request:
                $ref: '#/components/schemas/JobRequest'
              attempts:
                type: integer
                format: int64
                description: How often it has started. A job whose worker stops, dies or falls silent runs again.
              created_at:
                type: string
                format: date-time
              started_at:
                type:
                - string
                - 'null'
                format: date-time
              finished_at:
                type:
                - string
                - 'null'
                format: date-time
        next:
          type:
          - integer
          - 'null'
          format: int64
          description: Pass it as `after` for the next page. Null on the last.
    Page_Model:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            allOf:
            - $ref: '#/components/schemas/Origin'
            - type: object
              required:
              - id
              - algorithm
              - target
              - classes
              - features
              - size
              - created_at
              - definition
              properties:
                id:
                  $ref: '#/components/schemas/ModelId'
                name:
                  type:
                  - string
                  - 'null'
                  description: The job's. An import may give another, and other tags.
                tags:
                  type: object
                  additionalProperties:
                    type: string
                  propertyNames:
                    type: string
                algorithm:
                  $ref: '#/components/schemas/Algorithm'
                target:
                  type: string
                classes:
                  type: array
                  items:
                    type: string
                positive_class:
                  type:
                  - string
                  - 'null'
                features:
                  type: array
                  items:
                    $ref: '#/components/schemas/UsedColumn'
                  description: Only the columns that the model uses.
                size:
                  $ref: '#/components/schemas/ModelSize'
                created_at:
                  type: string
                  format: date-time
                definition:
                  $ref: '#/components/schemas/Definition'
                checksum:
                  type: string
                  description: Of the definition, the request, the figures, the proof and the warnings. An import that does not match it counts as edited.
        next:
          type:
          - integer
          - 'null'
          format: int64
          description: Pass it as `after` for the next page. Null on the last.
    Page_Row:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            type: object
            description: 'Cells by column name: numbers, strings, and null where a value is missing.'
            additionalProperties: {}
            propertyNames:
              type: string
        next:
          type:
          - integer
          - 'null'
          format: int64
          description: Pass it as `after` for the next page. Null on the last.
    Params:
      type: object
      description: A parameter that the algorithm does not have is refused.
      properties:
        max_terms:
          type:
          - integer
          - 'null'
          description: |-
            cpnet: the size of the whole model. additive: its columns. 8 by default, or 4 for each class if there are more
            than two. With growth `exact` it counts conditions: 5 by default, and at most 10.
          maximum: 400
          minimum: 1
        max_ranges:
          type:
          - integer
          - 'null'
          description: |-
            additive: the most ranges or groups in a column, special values and the unknown aside. 6 by default, or 1
            for each class if that is more, or 12 for an amount.
          maximum: 100
          minimum: 2
        max_neurons:
          type:
          - integer
          - 'null'
          description: 'cpnet: the most conditions on a card (the paper''s l).'
          minimum: 1
        max_features:
          type:
          - integer
          - 'null'
          description: 'cpnet: columns in a condition, 1 or 2 (the default). hyperplane: columns in all, with no limit by default.'
          minimum: 1
        max_output_weights:
          type:
          - integer
          - 'null'
          description: 'cpnet: the most conditions that get points (the paper''s c). 3 with growth `paper`, else no limit.'
          minimum: 1
        max_points:
          type:
          - integer
          - 'null'
          description: |-
            cpnet: the most points of one condition, with growth `exact` 5 by default and at most 20. additive: the most points that one column spans, 20 by default, or 30
            with more than two classes.
          minimum: 1
        tolerance:
          type:
          - number
          - 'null'
          format: double
          description: |-
            cpnet, hyperplane: a search may end once its bounds are this near in accuracy (the paper's epsilon). With
            growth `exact` under `log_loss`, it is a gap in the mean loss.
          maximum: 1
          minimum: 0
        step_time_limit_s:
          type:
          - number
          - 'null'
          format: double
          description: 'cpnet: the time for one search (the paper''s delta). A sixth of the job''s by default.'
          exclusiveMinimum: 0
        growth:
          oneOf:
          - $ref: '#/components/schemas/Growth'
          - type: 'null'
        engine:
          oneOf:
          - $ref: '#/components/schemas/Engine'
          - type: 'null'
        objective:
          oneOf:
          - $ref: '#/components/schemas/Objective'
          - type: 'null'
        monotone:
          type:
          - object
          - 'null'
          description: 'cpnet, additive: for columns with an order, the only way in which the risk or the amount may move as they rise.'
          additionalProperties:
            $ref: '#/components/schemas/Direction'
          propertyNames:
            type: string
        required:
          type:
          - array
          - 'null'
          items:
            type: string
          description: 'cpnet, additive: columns that must appear in the model.'
        min_length:
          type:
          - number
          - 'null'
          format: double
          description: 'hypercube: no cut leaves a box shorter than this share of a column''s range (the article''s l). 0 by default.'
          maximum: 1
          minimum: 0
        min_aspect_ratio:
          type:
          - number
          - 'null'
          format: double
          description: 'hypercube: no cut leaves a box whose shortest side is below this share of its longest (r*). 0 by default.'
          maximum: 1
          minimum: 0
        max_boxes:
          type:
          - integer
          - 'null'
          description: 'hypercube: 12 by default, or twice the number of classes if that is more.'
          maximum: 256
          minimum: 1
        min_rows:
          type:
          - integer
          - 'null'
          description: 'hypercube: the fewest training rows that a cut may split off. By default 1 to 3, by the table''s size.'
          minimum: 1
        boxes:
          oneOf:
          - $ref: '#/components/schemas/BoxShape'
          - type: 'null'
        projection:
          oneOf:
          - $ref: '#/components/schemas/Projection'
          - type: 'null'
      additionalProperties: false
    PredictReply:
      type: object
      required:
      - model_id
      - predictions
      properties:
        model_id:
          $ref: '#/components/schemas/ModelId'
        cutoff:
          type:
          - integer
          - 'null'
          format: int64
          description: A card's least score for the positive class, or with `scaling`, its greatest.
        predictions:
          type: array
          items:
            $ref: '#/components/schemas/Prediction'
          description: In the order of the rows.
        warnings:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Warning'
          description: About the file as a whole, such as lines that were left out.
    PredictRequest:
      type: object
      required:
      - rows
      properties:
        rows:
          type: array
          items:
            $ref: '#/components/schemas/Row'
          description: Columns match by name, and others are ignored.
        id_column:
          type:
          - string
          - 'null'
          description: As in the query.
      additionalProperties: false
    Prediction:
      type: object
      description: A row that failed has only `error`, and `id`.
      properties:
        label:
          type:
          - string
          - 'null'
        value:
          type:
          - number
          - 'null'
          format: double
          description: |-
            For the tasks `regression` and `rate`, in place of the label and the probabilities. A rate is for one unit of
            exposure.
        interval:
          type:
          - array
          - 'null'
          items:
            type: number
            format: double
          description: The ends between which the true amount lies for about 95% of new rows.
        probabilities:
          type:
          - object
          - 'null'
          additionalProperties:
            type: number
            format: double
          propertyNames:
            type: string
        risks:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/HorizonRisk'
          description: For task `survival`, in place of the label and the probabilities.
        flagged:
          type:
          - boolean
          - 'null'
          description: 'For task `survival` with a `decision`: whether the score reaches the cut-off.'
        grade:
          type:
          - string
          - 'null'
          description: If the model has grades.
        training_rows:
          type:
          - integer
          - 'null'
          description: The number of training rows on which the probabilities rest.
          minimum: 0
        score:
          type:
          - number
          - 'null'
          format: double
          description: A card's total, on its scale if it has one, or a hyperplane's sum.
        cutoff:
          type:
          - integer
          - 'null'
          format: int64
        reasons:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Reason'
          description: 'With `explain`, `reasons_for` or `reasons_from`: most points first, and equal ones in the card''s order.'
        warnings:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Warning'
        id: {}
        error:
          oneOf:
          - $ref: '#/components/schemas/JobError'
          - type: 'null'
    Problem:
      type: object
      required:
      - type
      - title
      - status
      - code
      - detail
      properties:
        type:
          type: string
          description: 'Always `about:blank`: the `code` tells problems apart.'
        title:
          type: string
        status:
          type: integer
          format: int32
          minimum: 0
        code:
          $ref: '#/components/schemas/ErrorCode'
        detail:
          type: string
          description: Names the field, column or line, and the way out.
    Progress:
      allOf:
      - type: object
        description: The state of one search.
        required:
        - elapsed_s
        - search
        - step
        - scope
        - proven_optimal
        properties:
          elapsed_s:
            type: number
            format: double
            description: Since training began.
          search:
            type: integer
            format: int32
            description: Numbers the job's searches. Within one, the bounds only move toward each other.
            minimum: 0
          step:
            type: integer
            description: The step of growth, or the number of cuts so far.
            minimum: 0
          scope:
            $ref: '#/components/schemas/Scope'
            description: What the bounds speak of.
          class:
            type:
            - string
            - 'null'
            description: The class whose card this is, if there are more than two.
          fold:
            type:
            - integer
            - 'null'
            description: The fold of the evaluation, from 1.
            minimum: 0
          best_accuracy:
            type:
            - number
            - 'null'
            format: double
            description: The weighted training accuracy of the job's best model so far.
          bounds:
            oneOf:
            - $ref: '#/components/schemas/Bounds'
              description: None until the search has an answer.
            - type: 'null'
          loss_bounds:
            oneOf:
            - $ref: '#/components/schemas/LossBounds'
              description: In place of `bounds`, for an additive card and for growth `exact` under `log_loss`.
            - type: 'null'
          sampled_rows:
            type:
            - integer
            - 'null'
            description: 'If the search saw only a sample of the training rows: its size.'
            minimum: 0
          share_done:
            type:
            - number
            - 'null'
            format: double
            description: 'For growth `exact`, once it has a good card: the share of all sets of conditions that were tried or ruled out.'
          resamples:
            type:
            - integer
            - 'null'
            description: 'While the bootstrap runs: the resamples that are done. The bounds are those of the job''s own model.'
            minimum: 0
          proven_optimal:
            type: boolean
            description: |-
              Whether the job's whole model is proven to be the best within `scope`, which is then `network` or `hyperplane`.
              Only a job's last event has it. For any other search, read its gap.
      - type: object
        required:
        - covers
        properties:
          covers:
            type: string
            description: All that the bounds speak of, for people.
      description: The state of one search, with what its bounds cover.
    Projection:
      type: string
      description: 'hypercube: the axes that are cut.'
      enum:
      - none
      - pca
      - lda
      - auto
    PromoteRequest:
      type: object
      description: |-
        Moves an alias to the job's model as the job ends, if that is no worse than the live model on the rows that the
        `evaluation` tests, and its callers need no change.
      required:
      - alias
      properties:
        alias:
          type: string
        allow_other_columns:
          type: boolean
          description: Whether the new model may need columns that the live one does not.
      additionalProperties: false
    Promotion:
      type: object
      description: What came of a job's `promote`.
      required:
      - alias
      - promoted
      - reason
      - detail
      - warnings
      properties:
        alias:
          type: string
        promoted:
          type: boolean
          description: Whether the alias was moved to the job's model.
        reason:
          $ref: '#/components/schemas/PromotionReason'
        detail:
          type: string
          description: The reason, for people.
        live_model_id:
          oneOf:
          - $ref: '#/components/schemas/ModelId'
            description: The model that the alias had.
          - type: 'null'
        comparison:
          oneOf:
          - type: object
            description: Both models on the rows that the job's evaluation tested.
            required:
            - figure
            - rows
            - new
            - live
            properties:
              figure:
                type: string
                description: '`score_auc` or `concordance`, where more is better. Or `log_loss`, `mse` or `deviance`, where less is.'
              rows:
                type: integer
                minimum: 0
              new:
                type: number
                format: double
                description: The new model's. With folds it is that of their models.
              live:
                type: number
                format: double
              difference_interval:
                type:
                - array
                - 'null'
                items:
                  type: number
                  format: double
                description: The paired 95% interval of the new less the live one. Folds have none.
          - type: 'null'
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
          description: What the alias's callers would find changed, and whether the live model may have seen the tested rows.
    PromotionReason:
      type: string
      description: |-
        The first two promote. `other_answers`: the model has another target, classes, scale or grades, or lacks the live
        one's `decision`. `not_compared`: the evaluation or the live model gave no figure. `alias_moved`: someone moved the
        alias during the comparison.
      enum:
      - first_model
      - no_worse
      - worse
      - constant_model
      - other_columns
      - other_answers
      - not_compared
      - alias_moved
      - cancelled
      - no_model
    Proof:
      type: object
      description: The bounds of the last search behind a model. It is stored, so a new field needs a default.
      required:
      - stop_reason
      - measure
      - primal
      - dual
      - proven_optimal
      - covers
      properties:
        stop_reason:
          $ref: '#/components/schemas/StopReason'
        measure:
          $ref: '#/components/schemas/ProofMeasure'
        primal:
          type: number
          format: double
          description: What the model reaches on its training rows.
        dual:
          type: number
          format: double
          description: The best that any answer within `covers` can reach.
        proven_optimal:
          type: boolean
          description: Whether no whole model within `covers` does better.
        covers:
          type: string
          description: All that the bounds speak of.
        candidates:
          type: array
          items:
            type: string
          description: 'For growth `exact`: the conditions that it chose among. The bounds cover no others.'
        is_unverified:
          type: boolean
          description: Whether it came in a file whose checksum does not cover it. It is then no proof, but only what that file says.
    ProofMeasure:
      type: string
      description: A weighted accuracy, or the mean loss of a job's `loss_bounds`.
      enum:
      - accuracy
      - loss
    RangeBound:
      oneOf:
      - type: number
        format: double
      - type: string
      description: A number, or a date or time in ISO 8601.
    RangeOrigin:
      type: object
      description: How a card came by its ranges.
      required:
      - were_edited
      properties:
        dataset_sha256:
          type:
          - string
          - 'null'
          description: The hash of the file on which training chose them, if that is known.
        were_edited:
          type: boolean
          description: Whether a person changed them afterwards.
    RateBand:
      type: object
      description: The totals from `from` up to, but without, the next band's.
      required:
      - from
      - rate
      - rows
      properties:
        from:
          type: integer
          format: int64
        rate:
          type: number
          format: double
        rows:
          type: integer
          description: The training rows with such a total.
          minimum: 0
      additionalProperties: false
    RateTable:
      type: object
      required:
      - per_point
      - bands
      properties:
        per_point:
          type: number
          format: double
          description: The factor by which one point multiplies the rate. The relativities follow from it, and no answer does.
        bands:
          type: array
          items:
            $ref: '#/components/schemas/RateBand'
          description: By rising total. The first starts at the least total that a row can have.
      additionalProperties: false
    Reason:
      type: object
      description: One part of the rule that gave a row its label.
      required:
      - code
      - text
      - columns
      properties:
        code:
          type: string
          description: |-
            The same for every row that has this reason: `F1` is a card's first feature, `F1+F2` a sum of two, `T3` a
            hyperplane's third term, and `B1.2` the first box's range on the second axis.
            With `reasons_for` it is the `reason_code` of the column's label, or the column's name, or a pair's names with `+` between them.
        text:
          type: string
          description: A statement that is true of the row, or with `reasons_for`, the `reason` of the column's label.
        columns:
          type: array
          items:
            type: string
          description: The columns that the statement speaks of.
        points:
          type:
          - number
          - 'null'
          format: double
          description: |-
            What the column or term adds to the score. With `reasons_for`: how much nearer to that outcome the row
            lies than with the column's best value, or with its mean points.
        distance:
          type:
          - number
          - 'null'
          format: double
          description: 'What the range adds to the box''s distance: 0 if the row lies in it.'
    Recalibration:
      type: string
      description: |-
        What is fitted anew, while the points stay. `intercept` moves all risks up or down together. `slope` also spreads
        them out or draws them in.
      enum:
      - intercept
      - slope
    RenameRequest:
      type: object
      required:
      - name
      properties:
        name:
          type: string
          maxLength: 200
          minLength: 1
      additionalProperties: false
    ReplyParameters:
      type: object
      description: Some clients drop `model_version`, and all keep the parameters.
      required:
      - model_id
      properties:
        model_id:
          $ref: '#/components/schemas/ModelId'
    RequestedOutput:
      type: object
      required:
      - name
      properties:
        name:
          type: string
        parameters:
          oneOf:
          - $ref: '#/components/schemas/TensorParameters'
          - type: 'null'
    ResampledColumn:
      type: object
      description: A column, and how many resamples' models use it.
      required:
      - name
      - resamples
      properties:
        name:
          type: string
          description: The column's.
        resamples:
          type: integer
          description: Those whose model uses it.
          minimum: 0
    ResampledPrediction:
      type: object
      description: What one training row is predicted as.
      required:
      - predicted
      - interval
      properties:
        predicted:
          type: number
          format: double
          description: By this model.
        interval:
          type: array
          items:
            type: number
            format: double
          description: The range that holds 95% of the resamples' predictions.
    Risk:
      type: object
      description: The chance of a class among some training rows.
      required:
      - percent
      - rows
      - cases
      properties:
        percent:
          type: number
          format: double
          description: Never 0 or 100. It has at most one decimal, or four on a card for two classes.
        rows:
          type: integer
          minimum: 0
        cases:
          type: integer
          description: Those of the rows that are of the class.
          minimum: 0
      additionalProperties: false
    RiskTable:
      type: object
      description: The risk at each score, and the cut-off. The risk rises with the score, or with `scaling` it falls.
      required:
      - cutoff
      - bands
      properties:
        cutoff:
          type: integer
          format: int64
          description: This score and all riskier ones predict the positive class.
        bands:
          type: array
          items:
            $ref: '#/components/schemas/Band'
          description: By rising risk. The first starts at the least risky score that a row can have.
        scaling:
          oneOf:
          - $ref: '#/components/schemas/Scaling'
          - type: 'null'
      additionalProperties: false
    RiskTableRule:
      type: object
      required:
      - class
      - bands
      properties:
        class:
          type: string
        weight:
          type:
          - integer
          - 'null'
          format: int64
        bands:
          type: array
          items:
            $ref: '#/components/schemas/BandRule'
          description: By rising risk.
    RivalEvaluation:
      allOf:
      - $ref: '#/components/schemas/Score'
      - type: object
        required:
        - model_id
        - is_training_data
        - classes
        - differences
        - warnings
        properties:
          model_id:
            $ref: '#/components/schemas/ModelId'
          name:
            type:
            - string
            - 'null'
          is_training_data:
            type: boolean
          classes:
            type: array
            items:
              type: string
          differences:
            $ref: '#/components/schemas/Differences'
            description: Empty on a table without the target.
          warnings:
            type: array
            items:
              $ref: '#/components/schemas/Warning'
      description: The other model's figures, with the first one's weights. They speak of its own positive class.
    Row:
      type: object
      description: 'Cells by column name: numbers, strings, and null where a value is missing.'
      additionalProperties: {}
      propertyNames:
        type: string
    RowGroup:
      type: object
      description: All rows, or those of one outcome.
      required:
      - rows
      - columns
      properties:
        outcome:
          type:
          - string
          - 'null'
          description: A class, `event` or `no event`. Null for all rows.
        rows:
          type: integer
          minimum: 0
        columns:
          type: array
          items:
            type: object
            description: Rows count by their weights. Beyond 40,000 rows, the figures are those of a sample.
            required:
            - name
            - values
            - missing_share
            properties:
              name:
                type: string
              quartiles:
                type:
                - array
                - 'null'
                items:
                  type: string
                description: 'For numbers and dates, without their special values: the lower quartile, the median and the upper quartile.'
              values:
                type: array
                items:
                  type: object
                  required:
                  - value
                  - share
                  properties:
                    value:
                      type: string
                    share:
                      type: number
                      format: double
                description: The table's commonest levels, a flag's 1, or the special values.
              missing_share:
                type: number
                format: double
          description: A target that is a number, a duration or an exposure, and the model's first 40 columns.
    Rule:
      oneOf:
      - type: object
        required:
        - card
        properties:
          card:
            $ref: '#/components/schemas/Card'
      - type: object
        required:
        - linear
        properties:
          linear:
            $ref: '#/components/schemas/Linear'
      - type: object
        required:
        - boxes
        properties:
          boxes:
            $ref: '#/components/schemas/Boxes'
      description: A card names its features. A hyperplane and boxes refer to them by index.
    Rules:
      type: object
      required:
      - target
      - classes
      - basis
      - notes
      properties:
        target:
          type: string
        classes:
          type: array
          items:
            type: string
        positive_class:
          type:
          - string
          - 'null'
        basis:
          $ref: '#/components/schemas/Basis'
        notes:
          type: array
          items:
            type: string
          description: What the rule text says of its chances and counts, such as how several cards' chances become probabilities.
        unknown:
          oneOf:
          - $ref: '#/components/schemas/UnknownPolicy'
            description: Null for a model of version 0.2.0 or earlier, and for an edited one unless it refuses.
          - type: 'null'
        unknown_gains_in:
          type: array
          items:
            type: string
          description: 'For such a model: the columns in which a blank or a new value gains, as `notes` says.'
        known_values:
          type: object
          description: 'For each category that has an input with `if_new`: the values that are not new.'
          additionalProperties:
            type: array
            items:
              type: string
          propertyNames:
            type: string
        labels:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/ColumnLabel'
          propertyNames:
            type: string
        card:
          oneOf:
          - $ref: '#/components/schemas/CardRules'
          - type: 'null'
        hyperplane:
          oneOf:
          - $ref: '#/components/schemas/HyperplaneRule'
          - type: 'null'
        boxes:
          oneOf:
          - $ref: '#/components/schemas/BoxesRule'
          - type: 'null'
    Scaling:
      type: object
      description: The score is `points` at `odds` negatives to one positive, and `double` more each time those odds double.
      required:
      - points
      - odds
      - double
      properties:
        points:
          type: number
          format: double
        odds:
          type: number
          format: double
        double:
          type: number
          format: double
      additionalProperties: false
    Scope:
      type: string
      description: What a search chooses, and so all that its bounds speak of.
      enum:
      - neuron
      - output
      - hyperplane
      - cover
      - points
      - network
    Score:
      type: object
      description: A regression has `rows`, `r2`, `mae`, `rmse`, `coverage` and `calibration`. A time to an event has `rows`, and those from `events` to `curves`. A rate has `rows`, `calibration`, and those from `exposure` to `dispersion`. A classifier has `rows`, `calibration` and the others, and those from `score_auc` to `net_benefit` if it has two classes. Rows count by their weights in every figure but the counts of rows. Intervals are of 95%. All but a time to an event, which has them for each horizon, have those from `calibration_slope` on. A table without the target has only `rows`, `positive_rate`, `mean_prediction` and `by_grade`.
      required:
      - rows
      properties:
        mean_prediction:
          type: number
          description: 'Only on a table without the target: the rows'' mean risk, rate or amount.'
        rows:
          type: integer
          description: The rows that have a target.
          minimum: 0
        errors:
          type: integer
          description: Those of them that get another label.
          minimum: 0
        accuracy:
          type: number
          format: double
          description: The share of the rows that get their own label.
        accuracy_interval:
          type: array
          items:
            type: number
            format: double
          description: Wilson's 95% interval.
        weighted_accuracy:
          type:
          - number
          - 'null'
          format: double
          description: By row and class weights, if training had any.
        balanced_accuracy:
          type: number
          format: double
          description: The mean of the classes' recalls.
        auc:
          type:
          - number
          - 'null'
          format: double
          description: |-
            Of the probabilities, and the mean of each class against the rest. None if only one class occurs. With two
            classes, read `score_auc`.
        log_loss:
          type: number
          format: double
          description: The mean over the rows, in nats.
        confusion:
          type: array
          items:
            type: array
            items:
              type: number
              format: double
          description: |-
            A row for each true class and a column for each predicted one, in the order of the model's classes. Each cell
            is the sum of its rows' weights.
        majority_baseline:
          type: number
          format: double
          description: The accuracy of always predicting the commonest class of these rows.
        by_grade:
          type: array
          items:
            type: object
            description: The rows of one grade. Its figures are null if it has none, and the last three also if they have no outcomes.
            required:
            - grade
            - rows
            properties:
              grade:
                type: string
                description: Its name.
              rows:
                type: integer
                description: How many rows have it.
                minimum: 0
              cases:
                type:
                - integer
                - 'null'
                description: 'For two classes: the positive ones among them.'
                minimum: 0
              predicted:
                type:
                - number
                - 'null'
                format: double
                description: Their mean risk or rate, by the model.
              observed:
                type:
                - number
                - 'null'
                format: double
                description: Their true share of cases, their Kaplan-Meier risk, or their true rate.
              observed_interval:
                type:
                - array
                - 'null'
                items:
                  type: number
                  format: double
                description: Its 95% interval.
              p_value:
                type:
                - number
                - 'null'
                format: double
                description: Of the one-sided Jeffreys test. A small one says that the grade's risk is too low.
          description: 'For a model with grades: the back-test of each.'
        r2:
          type:
          - number
          - 'null'
          format: double
          description: The share of the amounts' variance that the model explains. None if they are all the same.
        mae:
          type: number
          format: double
          description: The mean absolute error.
        rmse:
          type: number
          format: double
          description: The root of the mean squared error.
        coverage:
          type: number
          format: double
          description: The share of the rows whose amount lies in its interval.
        mae_interval:
          type:
          - array
          - 'null'
          items:
            type: number
            format: double
          description: The 95% interval of the mean absolute error.
        rmse_interval:
          type:
          - array
          - 'null'
          items:
            type: number
            format: double
          description: The 95% interval of the root of the mean squared error.
        coverage_interval:
          type:
          - array
          - 'null'
          items:
            type: number
            format: double
          description: Wilson's 95% interval of the coverage.
        calibration:
          type: array
          items:
            type: object
            description: About a tenth of the rows by weight, or a fifth for a time to an event. Equal predictions are never parted.
            required:
            - rows
            - predicted
            - observed
            properties:
              rows:
                type: integer
                description: How many it holds.
                minimum: 0
              predicted:
                type: number
                format: double
                description: Their mean probability, their mean predicted amount, or their predicted rate.
              observed:
                type: number
                format: double
                description: The share of them that are of the class, their mean true amount, their true rate, or their Kaplan-Meier risk.
              observed_interval:
                type:
                - array
                - 'null'
                items:
                  type: number
                  format: double
                description: Its 95% interval.
          description: By rising probability of the positive class, or with more classes, of the predicted one.
        events:
          type: integer
          description: Those of them whose event was seen.
          minimum: 0
        concordance:
          type:
          - number
          - 'null'
          format: double
          description: |-
            Harrell's C: the chance that of two rows, the one whose event came first has the higher score. With folds,
            their mean.
        concordance_interval:
          type:
          - array
          - 'null'
          items:
            type: number
            format: double
          description: By the infinitesimal jackknife.
        gini:
          type:
          - number
          - 'null'
          format: double
          description: Twice the AUC, less 1.
        by_horizon:
          type: array
          items:
            allOf:
            - allOf:
              - type: object
                description: |-
                  Whether predictions are right on the whole, and spread as widely as they should be. With more than two classes it
                  speaks of the predicted class. Intervals are of 95%, and a figure is null where the rows do not settle it.
                properties:
                  calibration_slope:
                    type:
                    - number
                    - 'null'
                    format: double
                    description: 1 is right. Below that, high predictions are too high and low ones too low.
                  calibration_slope_interval:
                    type:
                    - array
                    - 'null'
                    items:
                      type: number
                      format: double
                    description: Wald's. It rests on the sandwich variance, except for classes without sampling weights.
                  calibration_intercept:
                    type:
                    - number
                    - 'null'
                    format: double
                    description: What must be added to every log-odds, log-rate or amount, with the slope held at 1. 0 is right.
                  calibration_intercept_interval:
                    type:
                    - array
                    - 'null'
                    items:
                      type: number
                      format: double
                    description: As for the slope.
                  observed_to_expected:
                    type:
                    - number
                    - 'null'
                    format: double
                    description: What happened, over what was predicted. Above 1, the predictions are too low.
                  observed_to_expected_interval:
                    type:
                    - array
                    - 'null'
                    items:
                      type: number
                      format: double
                    description: The interval of what happened, over what was predicted.
              - type: object
                description: The calibration slope and intercept, and observed over expected.
            - type: object
              required:
              - horizon
              - at_risk
              - predicted
              properties:
                horizon:
                  type: number
                  format: double
                  description: In the unit of the duration.
                at_risk:
                  type: integer
                  description: The rows that were followed so long.
                  minimum: 0
                predicted:
                  type: number
                  format: double
                  description: The rows' mean risk, by the model.
                observed:
                  type:
                  - number
                  - 'null'
                  format: double
                  description: Their risk by Kaplan-Meier.
                observed_interval:
                  type:
                  - array
                  - 'null'
                  items:
                    type: number
                    format: double
                  description: From Greenwood's variance, on the log-log scale.
                auc:
                  type:
                  - number
                  - 'null'
                  format: double
                  description: The chance that a row with its event by then has a higher score than one without. With folds, their mean.
                auc_interval:
                  type:
                  - array
                  - 'null'
                  items:
                    type: number
                    format: double
                  description: DeLong's, which takes the weights for censoring as known.
                brier:
                  type:
                  - number
                  - 'null'
                  format: double
                  description: The mean squared error of the risk.
                brier_interval:
                  type:
                  - array
                  - 'null'
                  items:
                    type: number
                    format: double
                  description: Its interval, which also takes those weights as known.
                net_benefit:
                  type: array
                  items:
                    type: object
                    description: |-
                      The cases that are acted on, less the false alarms times the threshold's odds, as a share of all rows. Acting on
                      no row has the net benefit 0.
                    required:
                    - threshold
                    - model
                    - all
                    properties:
                      threshold:
                        type: number
                        format: double
                        description: The risk from which acting is worth its harm.
                      model:
                        type: number
                        format: double
                        description: Of acting on the rows whose risk is that or more.
                      all:
                        type: number
                        format: double
                        description: Of acting on all rows.
                  description: The decision curve, by rising threshold.
                calibration:
                  type: array
                  items:
                    type: object
                    description: About a tenth of the rows by weight, or a fifth for a time to an event. Equal predictions are never parted.
                    required:
                    - rows
                    - predicted
                    - observed
                    properties:
                      rows:
                        type: integer
                        description: How many it holds.
                        minimum: 0
                      predicted:
                        type: number
                        format: double
                        description: Their mean probability, their mean predicted amount, or their predicted rate.
                      observed:
                        type: number
                        format: double
                        description: The share of them that are of the class, their mean true amount, their true rate, or their Kaplan-Meier risk.
                      observed_interval:
                        type:
                        - array
                        - 'null'
                        items:
                          type: number
                          format: double
                        description: Its 95% interval.
                  description: For the bands of `curves`, as far as their rows were followed so long.
                decision:
                  oneOf:
                  - type: object
                    description: How a model of two classes ranks and flags. Intervals are of 95%, and a figure is null where no row bears on it.
                    required:
                    - positive_rate
                    - positive_rate_interval
                    properties:
                      score_auc:
                        type:
                        - number
                        - 'null'
                        format: double
                        description: The chance that a positive row has a riskier score than a negative one. With folds, their mean.
                      score_auc_interval:
                        type:
                        - array
                        - 'null'
                        items:
                          type: number
                          format: double
                        description: DeLong's.
                      gini:
                        type:
                        - number
                        - 'null'
                        format: double
                        description: Twice the AUC, less 1.
                      gini_interval:
                        type:
                        - array
                        - 'null'
                        items:
                          type: number
                          format: double
                        description: From the AUC's.
                      ks:
                        type:
                        - number
                        - 'null'
                        format: double
                        description: The Kolmogorov-Smirnov distance between the two classes' scores. With folds, their mean.
                      ks_interval:
                        type:
                        - array
                        - 'null'
                        items:
                          type: number
                          format: double
                        description: By the normal approximation, where the distance is greatest.
                      sensitivity:
                        type:
                        - number
                        - 'null'
                        format: double
                        description: The share of the positive rows that are flagged.
                      sensitivity_interval:
                        type:
                        - array
                        - 'null'
                        items:
                          type: number
                          format: double
                        description: Wilson's, as are those below.
                      specificity:
                        type:
                        - number
                        - 'null'
                        format: double
                        description: The share of the negative rows that are not flagged.
                      specificity_interval:
                        type:
                        - array
                        - 'null'
                        items:
                          type: number
                          format: double
                        description: The interval of the specificity.
                      ppv:
                        type:
                        - number
                        - 'null'
                        format: double
                        description: The share of the flagged rows that are positive.
                      ppv_interval:
                        type:
                        - array
                        - 'null'
                        items:
                          type: number
                          format: double
                        description: The interval of the positive predictive value.
                      npv:
                        type:
                        - number
                        - 'null'
                        format: double
                        description: The share of the other rows that are negative.
                      npv_interval:
                        type:
                        - array
                        - 'null'
                        items:
                          type: number
                          format: double
                        description: The interval of the negative predictive value.
                      false_omission_rate:
                        type:
                        - number
                        - 'null'
                        format: double
                        description: 'The share of the other rows that are positive: the rate of cases among those not flagged.'
                      false_omission_rate_interval:
                        type:
                        - array
                        - 'null'
                        items:
                          type: number
                          format: double
                        description: The interval of that rate.
                      positive_rate:
                        type: number
                        format: double
                        description: The share of all rows that are flagged.
                      positive_rate_interval:
                        type: array
                        items:
                          type: number
                          format: double
                        description: The interval of the share that is flagged.
                      by_cutoff:
                        type: array
                        items:
                          type: object
                          description: What comes of flagging the rows with this score, and all riskier ones.
                          required:
                          - probability
                          - rows
                          - cases
                          - positive_rate
                          - chosen
                          properties:
                            cutoff:
                              type:
                              - number
                              - 'null'
                              format: double
                              description: The score. Null for boxes, and for folds, whose cards have only their probabilities in common.
                            probability:
                              type: number
                              format: double
                              description: The probability of the positive class at that score.
                            rows:
                              type: integer
                              description: The rows from here up to the next entry.
                              minimum: 0
                            cases:
                              type: integer
                              description: The positive ones among them. Both count rows, without their sampling weights.
                              minimum: 0
                            positive_rate:
                              type: number
                              format: double
                              description: The share of all rows that are flagged.
                            sensitivity:
                              type:
                              - number
                              - 'null'
                              format: double
                              description: The share of the positive rows that are flagged.
                            specificity:
                              type:
                              - number
                              - 'null'
                              format: double
                              description: The share of the negative rows that are not.
                            ppv:
                              type:
                              - number
                              - 'null'
                              format: double
                              description: The share of the flagged rows that are positive.
                            npv:
                              type:
                              - number
                              - 'null'
                              format: double
                              description: The share of the other rows that are negative.
                            chosen:
                              type: boolean
                              description: Whether it flags the rows that the model does.
                        description: What each cut-off would give, from the one that flags every row.
                      net_benefit:
                        type: array
                        items:
                          type: object
                          description: |-
                            The cases that are acted on, less the false alarms times the threshold's odds, as a share of all rows. Acting on
                            no row has the net benefit 0.
                          required:
                          - threshold
                          - model
                          - all
                          properties:
                            threshold:
                              type: number
                              format: double
                              description: The risk from which acting is worth its harm.
                            model:
                              type: number
                              format: double
                              description: Of acting on the rows whose risk is that or more.
                            all:
                              type: number
                              format: double
                              description: Of acting on all rows.
                        description: The decision curve, by rising threshold.
                  - type: 'null'
                  description: At the horizon of the model's `decision`. A row is positive if it has its event by then.
            description: The figures of the risk by one horizon. A row whose outcome is known also stands for those censored before.
          description: One for each of the model's horizons.
        curves:
          type: array
          items:
            type: object
            description: What became of the rows in one band of the score.
            required:
            - times
            - at_risk
            - risks
            properties:
              scores:
                type:
                - array
                - 'null'
                items:
                  type: number
                  format: double
                description: Its lowest and its highest score. Null for folds, whose cards have only their risks in common.
              times:
                type: array
                items:
                  type: number
                  format: double
                description: Evenly spaced, from 0 to the last horizon.
              at_risk:
                type: array
                items:
                  type: integer
                  minimum: 0
                description: The rows whose duration is at least each time.
              risks:
                type: array
                items:
                  type: number
                  format: double
                description: The Kaplan-Meier risk by each time. It ends early if all rows left were censored.
          description: Kaplan-Meier curves up to the last horizon, for about each fifth of the rows by rising score.
        exposure:
          type: number
          format: double
          description: The sum of their exposures.
        observed:
          type: number
          format: double
          description: The sum of their counts or costs.
        expected:
          type: number
          format: double
          description: The sum of their rates times their exposures.
        deviance:
          type:
          - number
          - 'null'
          format: double
          description: The Poisson deviance, for each unit of exposure.
        deviance_explained:
          type:
          - number
          - 'null'
          format: double
          description: The share by which that lies below the deviance of these rows' own mean rate.
        dispersion:
          type:
          - number
          - 'null'
          format: double
          description: The variance around the expected values, over their mean. It is 1 for Poisson counts.
        brier:
          type: number
          format: double
          description: The mean squared error of the positive class's probability. With more classes, the sum over all of them.
        brier_interval:
          type:
          - array
          - 'null'
          items:
            type: number
            format: double
          description: Its 95% interval.
        score_auc:
          type:
          - number
          - 'null'
          format: double
          description: The chance that a positive row has a riskier score than a negative one. With folds, their mean.
        score_auc_interval:
          type:
          - array
          - 'null'
          items:
            type: number
            format: double
          description: DeLong's.
        gini_interval:
          type:
          - array
          - 'null'
          items:
            type: number
            format: double
          description: From the AUC's.
        ks:
          type:
          - number
          - 'null'
          format: double
          description: The Kolmogorov-Smirnov distance between the two classes' scores. With folds, their mean.
        ks_interval:
          type:
          - array
          - 'null'
          items:
            type: number
            format: double
          description: By the normal approximation, where the distance is greatest.
        sensitivity:
          type:
          - number
          - 'null'
          format: double
          description: The share of the positive rows that are flagged.
        sensitivity_interval:
          type:
          - array
          - 'null'
          items:
            type: number
            format: double
          description: Wilson's, as are those below.
        specificity:
          type:
          - number
          - 'null'
          format: double
          description: The share of the negative rows that are not flagged.
        specificity_interval:
          type:
          - array
          - 'null'
          items:
            type: number
            format: double
          description: The interval of the specificity.
        ppv:
          type:
          - number
          - 'null'
          format: double
          description: The share of the flagged rows that are positive.
        ppv_interval:
          type:
          - array
          - 'null'
          items:
            type: number
            format: double
          description: The interval of the positive predictive value.
        npv:
          type:
          - number
          - 'null'
          format: double
          description: The share of the other rows that are negative.
        npv_interval:
          type:
          - array
          - 'null'
          items:
            type: number
            format: double
          description: The interval of the negative predictive value.
        false_omission_rate:
          type:
          - number
          - 'null'
          format: double
          description: 'The share of the other rows that are positive: the rate of cases among those not flagged.'
        false_omission_rate_interval:
          type:
          - array
          - 'null'
          items:
            type: number
            format: double
          description: The interval of that rate.
        positive_rate:
          type: number
          format: double
          description: The share of all rows that are flagged.
        positive_rate_interval:
          type: array
          items:
            type: number
            format: double
          description: The interval of the share that is flagged.
        by_cutoff:
          type: array
          items:
            type: object
            description: What comes of flagging the rows with this score, and all riskier ones.
            required:
            - probability
            - rows
            - cases
            - positive_rate
            - chosen
            properties:
              cutoff:
                type:
                - number
                - 'null'
                format: double
                description: The score. Null for boxes, and for folds, whose cards have only their probabilities in common.
              probability:
                type: number
                format: double
                description: The probability of the positive class at that score.
              rows:
                type: integer
                description: The rows from here up to the next entry.
                minimum: 0
              cases:
                type: integer
                description: The positive ones among them. Both count rows, without their sampling weights.
                minimum: 0
              positive_rate:
                type: number
                format: double
                description: The share of all rows that are flagged.
              sensitivity:
                type:
                - number
                - 'null'
                format: double
                description: The share of the positive rows that are flagged.
              specificity:
                type:
                - number
                - 'null'
                format: double
                description: The share of the negative rows that are not.
              ppv:
                type:
                - number
                - 'null'
                format: double
                description: The share of the flagged rows that are positive.
              npv:
                type:
                - number
                - 'null'
                format: double
                description: The share of the other rows that are negative.
              chosen:
                type: boolean
                description: Whether it flags the rows that the model does.
          description: What each cut-off would give, from the one that flags every row.
        net_benefit:
          type: array
          items:
            type: object
            description: |-
              The cases that are acted on, less the false alarms times the threshold's odds, as a share of all rows. Acting on
              no row has the net benefit 0.
            required:
            - threshold
            - model
            - all
            properties:
              threshold:
                type: number
                format: double
                description: The risk from which acting is worth its harm.
              model:
                type: number
                format: double
                description: Of acting on the rows whose risk is that or more.
              all:
                type: number
                format: double
                description: Of acting on all rows.
          description: The decision curve, by rising threshold.
        calibration_slope:
          type:
          - number
          - 'null'
          format: double
          description: 1 is right. Below that, high predictions are too high and low ones too low.
        calibration_slope_interval:
          type:
          - array
          - 'null'
          items:
            type: number
            format: double
          description: Wald's. It rests on the sandwich variance, except for classes without sampling weights.
        calibration_intercept:
          type:
          - number
          - 'null'
          format: double
          description: What must be added to every log-odds, log-rate or amount, with the slope held at 1. 0 is right.
        calibration_intercept_interval:
          type:
          - array
          - 'null'
          items:
            type: number
            format: double
          description: As for the slope.
        observed_to_expected:
          type:
          - number
          - 'null'
          format: double
          description: What happened, over what was predicted. Above 1, the predictions are too low.
        observed_to_expected_interval:
          type:
          - array
          - 'null'
          items:
            type: number
            format: double
          description: The interval of what happened, over what was predicted.
    ScreenRequest:
      type: object
      description: These fields mean what they do in a job.
      required:
      - target
      properties:
        target:
          type: string
        task:
          oneOf:
          - $ref: '#/components/schemas/Task'
          - type: 'null'
        positive_class:
          type:
          - string
          - 'null'
        features:
          type:
          - array
          - 'null'
          items:
            type: string
        exclude:
          type:
          - array
          - 'null'
          items:
            type: string
        weight_column:
          type:
          - string
          - 'null'
        weight_kind:
          oneOf:
          - $ref: '#/components/schemas/WeightKind'
          - type: 'null'
        duration_column:
          type:
          - string
          - 'null'
        exposure_column:
          type:
          - string
          - 'null'
        start_column:
          type:
          - string
          - 'null'
        end_column:
          type:
          - string
          - 'null'
        special_values:
          oneOf:
          - $ref: '#/components/schemas/SpecialValues'
          - type: 'null'
        ordered:
          type:
          - object
          - 'null'
          additionalProperties:
            type: array
            items:
              type: string
          propertyNames:
            type: string
        bins:
          type:
          - object
          - 'null'
          additionalProperties:
            type: array
            items:
              $ref: '#/components/schemas/BinEntry'
          propertyNames:
            type: string
        max_ranges:
          type:
          - integer
          - 'null'
          description: As a job's `params.max_ranges`.
          maximum: 100
          minimum: 2
      additionalProperties: false
    ScreenedColumn:
      type: object
      description: What one column alone tells of the target. Rows count by their weights in all but `rows` and `cases`.
      required:
      - name
      - type
      - information_value
      - missing_share
      - bins
      properties:
        name:
          type: string
        type:
          $ref: '#/components/schemas/ColumnType'
        information_value:
          type: number
          format: double
          description: |-
            Over the bins: the share of the non-cases less that of the cases, times the weight of evidence. With more than
            two classes it is the mean of each against the rest. For an amount it is the mean size of `woe`.
        missing_share:
          type: number
          format: double
        bins:
          type: array
          items:
            type: object
            required:
            - text
            - when
            - rows
            - share
            properties:
              text:
                type: string
                description: As a card prints it.
              when:
                $ref: '#/components/schemas/When'
                description: As a card stores it. `unknown` holds the levels past the 200 commonest.
              rows:
                type: integer
                minimum: 0
              share:
                type: number
                format: double
              cases:
                type:
                - integer
                - 'null'
                description: The rows of the positive class, or with an event.
                minimum: 0
              rate:
                type:
                - number
                - 'null'
                format: double
                description: The share of cases, the mean amount, or the events for each unit of duration or exposure.
              woe:
                type:
                - number
                - 'null'
                format: double
                description: |-
                  The logarithm of its share of all non-cases over its share of all cases, so the safer bins lie above 0. With a
                  duration or an exposure, that takes the place of the non-cases. If one share is 0, both get half a row more. For
                  an amount it is the bin's mean less the table's.
              rate_by_class:
                type:
                - array
                - 'null'
                items:
                  type: number
                  format: double
                description: With more than two classes, in their order and in place of `rate`.
              woe_by_class:
                type:
                - array
                - 'null'
                items:
                  type: number
                  format: double
                description: The same for `woe`, with each class against the rest.
          description: Those that have rows, in the order of a card.
    ScreenedTable:
      type: object
      required:
      - target
      - classes
      - rows
      - columns
      - warnings
      properties:
        target:
          type: string
        classes:
          type: array
          items:
            type: string
        positive_class:
          type:
          - string
          - 'null'
          description: The label of the cases.
        rows:
          type: integer
          description: Those that have a target.
          minimum: 0
        columns:
          type: array
          items:
            $ref: '#/components/schemas/ScreenedColumn'
          description: By falling information value. A warning names those that a job would not learn from.
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
    ServerHealth:
      type: object
      description: Clients differ in which of the two they read.
      required:
      - live
      - ready
      properties:
        live:
          type: boolean
        ready:
          type: boolean
    ServerMetadata:
      type: object
      required:
      - name
      - version
      - extensions
      properties:
        name:
          type: string
        version:
          type: string
        extensions:
          type: array
          items:
            type: string
    Side:
      type: object
      description: A box's range on an axis, ends included.
      required:
      - axis
      properties:
        axis:
          type: integer
          minimum: 0
        low:
          type:
          - number
          - 'null'
          format: double
        high:
          type:
          - number
          - 'null'
          format: double
      additionalProperties: false
    SideRule:
      type: object
      required:
      - text
      - axis
      properties:
        text:
          type: string
        axis:
          type: integer
          description: An index into `axes`.
          minimum: 0
        low:
          type:
          - number
          - 'null'
          format: double
        high:
          type:
          - number
          - 'null'
          format: double
    SizePoint:
      type: object
      description: What one size of model achieves.
      required:
      - terms
      - chosen
      properties:
        terms:
          type: integer
          minimum: 0
        train_accuracy:
          type:
          - number
          - 'null'
          format: double
          description: For classes.
        evaluation_accuracy:
          type:
          - number
          - 'null'
          format: double
          description: With folds, that of each fold's largest model of at most this size.
        chosen:
          type: boolean
          description: Whether this is the job's model.
        train_r2:
          type:
          - number
          - 'null'
          format: double
          description: For an amount.
        evaluation_r2:
          type:
          - number
          - 'null'
          format: double
        train_concordance:
          type:
          - number
          - 'null'
          format: double
          description: For a time to an event.
        evaluation_concordance:
          type:
          - number
          - 'null'
          format: double
        train_deviance_explained:
          type:
          - number
          - 'null'
          format: double
          description: For a rate.
        evaluation_deviance_explained:
          type:
          - number
          - 'null'
          format: double
    Softmax:
      type: object
      description: A class's probability is its share, divided by the sum of all classes' shares.
      required:
      - shares
      - bonus
      - rows
      properties:
        shares:
          type: array
          items:
            type: integer
            format: int32
            minimum: 0
          description: A class's share when it is 0, 1, 2… points behind the highest total. The last holds for all beyond.
        bonus:
          type: array
          items:
            type: integer
            format: int64
          description: From the class weights. The highest total plus this wins, and the first of equals.
        rows:
          type: integer
          description: The training rows.
          minimum: 0
      additionalProperties: false
    SpecialValues:
      oneOf:
      - type: array
        items:
          type: number
          format: double
      - type: object
        additionalProperties:
          type: array
          items:
            type: number
            format: double
        propertyNames:
          type: string
      description: |-
        cpnet, additive: codes that are no amounts, for all number columns or by column. A row with one as its target is
        left out.
    StopReason:
      type: string
      description: Why training ended.
      enum:
      - converged
      - tolerance
      - time_limit
      - cancelled
    SurvivalBand:
      type: object
      description: The totals from `from` up to, but without, the next band's.
      required:
      - from
      - percents
      - rows
      - events
      properties:
        from:
          type: integer
          format: int64
        percents:
          type: array
          items:
            type: number
            format: double
          description: The risk of the event by each horizon. It is never 0 or 100, and has at most four decimals.
        rows:
          type: integer
          description: The training rows with such a total.
          minimum: 0
        events:
          type: integer
          description: Those of them whose event was seen, at any time.
          minimum: 0
      additionalProperties: false
    SurvivalTable:
      type: object
      required:
      - per_point
      - bands
      properties:
        per_point:
          type: number
          format: double
          description: The hazard ratio of one point. It describes the bands, and no answer is worked out from it.
        bands:
          type: array
          items:
            $ref: '#/components/schemas/SurvivalBand'
          description: By rising total. The first starts at the least total that a row can have.
        cutoff:
          oneOf:
          - $ref: '#/components/schemas/HorizonCutoff'
            description: If the model has a `decision`.
          - type: 'null'
      additionalProperties: false
    Target:
      oneOf:
      - type: object
        required:
        - classes
        - positive
        - type
        properties:
          classes:
            type: array
            items:
              type: string
          positive:
            type: integer
            description: The index of the class whose probability the rule speaks of.
            minimum: 0
          type:
            type: string
            enum:
            - binary
      - type: object
        required:
        - classes
        - type
        properties:
          classes:
            type: array
            items:
              type: string
          type:
            type: string
            enum:
            - multiclass
      - type: object
        required:
        - type
        properties:
          type:
            type: string
            enum:
            - amount
      - allOf:
        - type: object
          description: A time to an event. The target column says whether a row's time ended in the event, or was censored.
          required:
          - event
          - censored
          - duration
          - horizons
          properties:
            event:
              type: string
              description: The label of the rows whose event was seen.
            censored:
              type: array
              items:
                type: string
              description: The other labels of training.
            duration:
              $ref: '#/components/schemas/Exposure'
            horizons:
              type: array
              items:
                type: number
                format: double
              description: The times by which the model gives the risk, rising.
        - type: object
          required:
          - type
          properties:
            type:
              type: string
              enum:
              - survival
      - type: object
        description: A count or a cost, for each unit of exposure. Without an exposure, each row is one unit.
        required:
        - type
        properties:
          exposure:
            oneOf:
            - $ref: '#/components/schemas/Exposure'
            - type: 'null'
          type:
            type: string
            enum:
            - rate
      description: The kind of target, with its classes.
    Task:
      type: string
      description: |-
        What the target is. `classification`: a class. `regression`: an amount. `survival`: whether a row's event was seen.
        `rate`: a count or a cost, never negative. All but the first need the algorithm `additive`, which is then the default.
      enum:
      - classification
      - regression
      - survival
      - rate
    TensorMetadata:
      type: object
      required:
      - name
      - datatype
      - shape
      properties:
        name:
          type: string
        datatype:
          type: string
        shape:
          type: array
          items:
            type: integer
            format: int64
    TensorParameters:
      type: object
      properties:
        binary_data_size:
          type:
          - integer
          - 'null'
          description: 'On a tensor: the number of its bytes, which follow the JSON.'
          minimum: 0
    TermRule:
      type: object
      required:
      - coefficient
      - input
      properties:
        coefficient:
          type: number
          format: double
        input:
          $ref: '#/components/schemas/NamedInput'
    TrainingSummary:
      type: object
      required:
      - groups
      - candidate_count
      - candidates
      properties:
        groups:
          type: array
          items:
            $ref: '#/components/schemas/RowGroup'
          description: All training rows, and those of each outcome.
        candidate_count:
          type: integer
          description: How many columns training could choose from.
          minimum: 0
        candidates:
          type: array
          items:
            type: object
            description: A column that training could choose. Its figures are those of screening, and null if time ran out.
            required:
            - name
            properties:
              name:
                type: string
              information_value:
                type:
                - number
                - 'null'
                format: double
              missing_share:
                type:
                - number
                - 'null'
                format: double
          description: The 200 most telling of them, and the model's own.
        screened_rows:
          type:
          - integer
          - 'null'
          description: 'If their figures are of a sample of the rows: its size.'
          minimum: 0
    Unit:
      type: number
      format: double
      description: The power of ten of which all amounts on a card are whole multiples. Totals are added in it, and so are exact.
    UnknownPolicy:
      type: string
      description: |-
        For a blank, an unseen level or an unseen special value, where training gives no evidence. `average` scores it as
        its column does on average, `riskiest` as its column's riskiest value, and `refuse` makes its row an error.
      enum:
      - average
      - riskiest
      - refuse
    UsedColumn:
      type: object
      required:
      - name
      - type
      properties:
        name:
          type: string
        type:
          $ref: '#/components/schemas/ColumnType'
    Warning:
      type: object
      description: Something that did not stop the work, but that the user should know.
      required:
      - code
      - message
      properties:
        code:
          $ref: '#/components/schemas/WarningCode'
        message:
          type: string
          description: For people.
    WarningCode:
      type: string
      description: What a warning is about, for programs. A code keeps its meaning, and a later release may add more.
      enum:
      - guessed_encoding
      - other_sheets
      - hidden_rows
      - hidden_columns
      - no_header
      - numbers_as_names
      - two_header_rows
      - row_numbers
      - duplicate_names
      - title_rows
      - unit_rows
      - repeated_header
      - totals_row
      - empty_rows
      - skipped_rows
      - empty_column
      - unreadable_column
      - binary_cells
      - codes_as_text
      - numbers_as_text
      - mixed_column
      - similar_levels
      - merged_levels
      - na_beside_blanks
      - usual_missing_replaced
      - option_overruled
      - mixed_decimal_marks
      - assumed_decimal_mark
      - percent_as_fraction
      - detection_limit
      - short_years
      - months_as_days
      - duration_as_count
      - unused_columns
      - unused_params
      - unused_labels
      - not_inherited
      - rows_without_target
      - rows_without_weight
      - merged_labels
      - target_looks_like_amount
      - target_looks_like_rate
      - looks_censored
      - imbalanced_classes
      - few_cases
      - undeclared_special_values
      - step_time_limit
      - timing_decided
      - short_of_processor
      - dual_ignores_constraints
      - rare_values_unproven
      - line_dropped
      - reversed_effect
      - effect_changes_over_time
      - possible_leak
      - constant_model
      - class_never_predicted
      - no_better_than_majority
      - no_better_than_mean
      - no_better_than_chance
      - decision_missed
      - operating_point_differs
      - evaluation_rushed
      - evaluation_incomplete
      - horizon_not_tested
      - overlapping_rows
      - overlap_unknown
      - rows_chose_ranges
      - other_positive_class
      - refused_rows
      - miscalibrated
      - unstable_card
      - unexpected_missing
      - unseen_category
      - unseen_special_value
      - out_of_range
      - adjusted_model
      - edited_model
      - unverified_model
      - other_columns
      - other_classes
      - other_scale
      - other_decisions
      - no_reference
      - few_rows
      - not_counted
      - repeats_parted
      - unweighted_figures
      - weights_ignored
    WeightKind:
      type: string
      description: |-
        What the weights are. `sampling`: each row is one observation, and stands for so much of the population, as after
        undersampling or with amounts as weights. `counts`: each row is so many equal observations.
      enum:
      - sampling
      - counts
    WeightedInput:
      type: object
      required:
      - input
      - coefficient
      properties:
        input:
          $ref: '#/components/schemas/Input'
        coefficient:
          type: number
          format: double
      additionalProperties: false
    When:
      oneOf:
      - type: string
        description: The range below all others.
        enum:
        - lowest
      - type: object
        description: The range that starts with this value.
        required:
        - from
        properties:
          from:
            $ref: '#/components/schemas/RangeBound'
            description: The range that starts with this value.
      - type: object
        description: The range that starts just above this value.
        required:
        - over
        properties:
          over:
            $ref: '#/components/schemas/RangeBound'
            description: The range that starts just above this value.
      - type: object
        required:
        - levels
        properties:
          levels:
            type: array
            items:
              type: string
      - type: object
        description: A special value of the column, which lies in no range.
        required:
        - special
        properties:
          special:
            type: number
            format: double
            description: A special value of the column, which lies in no range.
      - type: string
        enum:
        - missing
      - type: string
        description: 'Any cell that no other attribute lists: a blank, a level or a special value.'
        enum:
        - unknown
      description: The cells that have an attribute. A range ends where the next one starts.
  securitySchemes:
    api_key:
      type: http
      scheme: bearer
security:
- {}
- api_key: []
tags:
- name: datasets
  description: Tables to learn from.
- name: jobs
  description: Training, with its bounds.
- name: models
  description: Predictions, rules and exports.
- name: aliases
  description: Names for models, which work wherever an id does.
- name: inference
  description: The Open Inference Protocol.
- name: operations
  description: Health and metrics.
