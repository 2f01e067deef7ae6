# The UI and the workers of a cluster. From the project's root: docker build --file deploy/Dockerfile --tag typecase .
FROM python:3.11-slim-bookworm

# One package for each language whose scans you read.
ARG TESSDATA="tesseract-ocr-eng tesseract-ocr-deu tesseract-ocr-frk tesseract-ocr-script-frak"
# Add `neural` for torch, which the `gpu` profile and most models other than the defaults need.
ARG EXTRAS=cluster,s3

RUN apt-get update \
    && apt-get install --yes --no-install-recommends $TESSDATA \
    && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml constraints.txt README.md LICENSE /source/
COPY typecase /source/typecase
COPY ib_assets /source/ib_assets
COPY newspaper_assets /source/newspaper_assets
COPY orchestration /source/orchestration
RUN pip install --no-cache-dir --constraint /source/constraints.txt "/source[$EXTRAS]"

# A new volume takes the owner of the folder that it covers.
RUN useradd --create-home --uid 1000 typecase \
    && install --directory --owner typecase /data/home /data/models
USER typecase
WORKDIR /data
ENV TYPECASE_HOME=/data/home HF_HOME=/data/models
# The image has no C compiler, which torch would need to build its native kernels.
ENV TORCH_DISABLE_NATIVE_JIT=1

ENTRYPOINT ["typecase"]
