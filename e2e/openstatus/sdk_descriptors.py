"""Prints the descriptors that OpenStatus's Python SDK was generated from, imports first."""

import sys

from google.protobuf.descriptor import FileDescriptor
from google.protobuf.descriptor_pb2 import FileDescriptorSet
from openstatus._gen.openstatus.health.v1 import health_pb2
from openstatus._gen.openstatus.maintenance.v1 import service_pb2 as maintenance
from openstatus._gen.openstatus.monitor.v1 import service_pb2 as monitor
from openstatus._gen.openstatus.status_page.v1 import service_pb2 as page
from openstatus._gen.openstatus.status_report.v1 import service_pb2 as report

files = FileDescriptorSet()


def add(file: FileDescriptor) -> None:
    if all(it.name != file.name for it in files.file):
        for dependency in file.dependencies:
            add(dependency)
        file.CopyToProto(files.file.add())


for module in (health_pb2, maintenance, monitor, page, report):
    add(module.DESCRIPTOR)
sys.stdout.buffer.write(files.SerializeToString())
